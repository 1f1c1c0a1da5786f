import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { TraceResult } from "protocol";
import { parseArgsStringToArgv } from "string-argv";
import * as vscode from "vscode";
import type { Entry } from "./history";
import { requireTrust, withProgress } from "./messages";
import type { PageMessage } from "./panel";
import type { Placement } from "./placement";
import type { Results } from "./results";
import { fail, type Server } from "./server";

export class Traces implements vscode.Disposable {
  /** Removed when the window closes. */
  private readonly logs: string[] = [];
  private running?: { title: string; log: string };
  private readonly snapshotButton = vscode.window.createStatusBarItem(
    "clscope.snapshot",
    vscode.StatusBarAlignment.Left,
  );

  constructor(
    private readonly server: Server,
    private readonly placement: Placement,
    private readonly results: Results,
    private readonly state: vscode.Memento,
  ) {
    Object.assign(this.snapshotButton, {
      name: "Trace snapshot",
      text: "$(record) Snapshot",
      tooltip: "Show the trace so far",
      command: "clscope.snapshot",
    });
  }

  async start(): Promise<void> {
    requireTrust();
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    const line = await vscode.window.showInputBox({
      title: "Trace an application",
      prompt: `The program and its arguments${folder ? `, run in ${folder}` : ""}`,
      placeHolder: "./build/app --size 1024",
      value: this.state.get("traced"),
      ignoreFocusOut: true,
    });
    const command = parseArgsStringToArgv(line ?? "");
    if (!command[0]) return;
    await this.state.update("traced", line);

    const title = `Trace ${basename(command[0])}`;
    const log = await mkdtemp(join(tmpdir(), "clscope-trace-"));
    this.logs.push(log);
    this.running = { title, log };
    this.snapshotButton.show();
    try {
      const params = { command, folder, log, target: this.placement.params.target };
      await this.results.present(
        title,
        await withProgress(title, (watch) => this.server.request("opencl/trace", params, watch)),
      );
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) throw error;
      // Cancel is how an application that never exits is ended, and its trace is still wanted.
      await this.read(title, log);
    } finally {
      if (this.running.log === log) this.snapshotButton.hide();
    }
  }

  async snapshot(): Promise<void> {
    const { title, log } =
      this.running ??
      fail(
        "take a snapshot",
        "nothing is being traced",
        'Run "clscope: Trace an Application" first.',
      );
    await this.read(title, log);
  }

  async answer({ result, foreign }: Entry, message: PageMessage): Promise<unknown> {
    const trace = result as TraceResult;
    if (message.hook === "Timeline") {
      const [fromNs, toNs] = message.values;
      // The log of a saved result may be gone. The page then keeps the coarse timeline, and says so.
      return this.server
        .request("opencl/timeline", { log: trace.log, fromNs, toNs })
        .catch(() => undefined);
    }
    requireTrust();
    const question = {
      modal: true,
      detail: `The saved result names this command, in ${trace.folder}:\n\n${trace.command.join(" ")}`,
    };
    if (
      foreign &&
      !(await vscode.window.showWarningMessage("Run the application again?", question, "Run"))
    )
      return undefined;
    await this.capture(trace, message.values.slice(0, 2).join(":"));
    return undefined;
  }

  /** At once, since VS Code does not wait long for an extension to stop. */
  dispose(): void {
    for (const log of this.logs) rmSync(log, { recursive: true, force: true, maxRetries: 3 });
    this.snapshotButton.dispose();
  }

  private async read(title: string, log: string): Promise<void> {
    await this.results.present(
      title,
      await withProgress("Reading the trace", (watch) =>
        this.server.request("opencl/trace", { log }, watch),
      ),
    );
  }

  private async capture({ command, folder }: TraceResult, launch: string): Promise<void> {
    const params = { command, folder, capture: [launch], target: this.placement.params.target };
    const { captures } = await withProgress(`Capturing ${launch}`, (watch) =>
      this.server.request("opencl/trace", params, watch),
    );
    const [capture] = captures;
    if (!capture?.runFile)
      fail(
        "capture the launch",
        capture?.refused ?? `the application did not make launch ${launch} this time`,
        "Choose another launch.",
      );
    await this.results.panel.open(capture.runFile);
  }
}
