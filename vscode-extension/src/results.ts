import { basename } from "node:path";
import type { Failure } from "protocol";
import * as vscode from "vscode";
import { capitalized } from "../../server/report/src/format";
import type { AnyResult, Entry, History } from "./history";
import { saveAs, type Panel } from "./panel";
import { fail, type Server } from "./server";

/** Turns results into reports: shown, remembered, saved and opened again. */
export class Results {
  private readonly output = vscode.window.createOutputChannel("clscope");

  constructor(
    private readonly server: Server,
    readonly history: History,
    readonly panel: Panel,
  ) {}

  async entryOf(
    title: string,
    result: AnyResult,
    sources?: Record<string, string>,
  ): Promise<Entry> {
    const { html } = await this.server.request("opencl/report", { result: { ...result }, sources });
    return { title, result, html, at: new Date() };
  }

  async present(
    title: string,
    result: AnyResult,
    sources?: Record<string, string>,
  ): Promise<Entry> {
    const entry = await this.entryOf(title, result, sources);
    this.history.add(entry);
    this.panel.show(entry);
    if ("printed" in result && typeof result.printed === "string" && result.printed) {
      this.output.append(
        `── ${title}, ${entry.at.toLocaleTimeString()}\n${result.printed.replace(/\n?$/, "\n")}`,
      );
      this.output.show(true);
    }
    return entry;
  }

  async showFailure(failure: Failure): Promise<void> {
    this.panel.show(
      await this.entryOf(capitalized(failure.step), { error: failure, findings: failure.findings }),
    );
  }

  show(entry?: Entry): void {
    this.panel.show(this.orLatest(entry));
  }

  async save(given?: Entry): Promise<void> {
    const { title, html, result } = this.orLatest(given);
    await saveAs(
      `${title.toLowerCase().replace(/\W+/g, "-")}.html`,
      (path) => (path.endsWith(".json") ? `${JSON.stringify(result, null, 2)}\n` : html),
      {
        "Report page": ["html"],
        Result: ["json"],
      },
    );
  }

  async open(): Promise<void> {
    const [uri] =
      (await vscode.window.showOpenDialog({
        title: "Open a result that --output saved",
        filters: { Result: ["json"] },
      })) ?? [];
    if (!uri) return;
    const result = JSON.parse(
      new TextDecoder().decode(await vscode.workspace.fs.readFile(uri)),
    ) as AnyResult;
    const entry = { ...(await this.entryOf(basename(uri.fsPath), result)), foreign: true };
    this.history.add(entry);
    this.panel.show(entry);
  }

  private orLatest(entry?: Entry): Entry {
    return (
      entry ??
      this.panel.entry ??
      this.history.entries[0] ??
      fail("show the report", "there is no result yet", "Click Run or Profile above a kernel.")
    );
  }
}
