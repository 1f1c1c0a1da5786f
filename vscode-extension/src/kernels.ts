// The commands that work on a kernel or its file.

import { existsSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import type { RunResult, Variant } from "protocol";
import * as vscode from "vscode";
import { capitalized, times } from "../../server/report/src/format";
import { isTimed, type AnyResult, type Entry } from "./history";
import { filesOf, type Marks } from "./marks";
import { requireTrust, withProgress } from "./messages";
import type { Placement } from "./placement";
import type { Results } from "./results";
import { Failed, fail, settings, type Params, type Server, type Watch } from "./server";
import { fileOf, isRunFile, subjectOf, type Argument, type Subject } from "./subject";

export type LaunchCommand = "run" | "profile" | "sanitize";

const openTexts = (): Record<string, string> =>
  Object.fromEntries(
    vscode.workspace.textDocuments
      .filter(
        ({ uri, languageId }) =>
          uri.scheme === "file" &&
          (["opencl", "c", "cpp"].includes(languageId) || isRunFile(uri.path)),
      )
      .map((document) => [document.fileName, document.getText()]),
  );

export class Kernels {
  private swept = "";

  constructor(
    private readonly server: Server,
    private readonly placement: Placement,
    private readonly results: Results,
    private readonly marks: Marks,
  ) {}

  async build(argument: Argument): Promise<void> {
    requireTrust();
    const source = fileOf(argument);
    await this.perform("build", { source }, (watch) =>
      this.server.request("opencl/build", { source, ...this.placement.params }, watch),
    );
  }

  /** Needs no trust, since it runs nothing. */
  async analyze(argument: Argument): Promise<void> {
    const subject = {
      source: fileOf(argument),
      kernel: argument && "source" in argument ? argument.kernel : undefined,
    };
    const profile = settings().get<string>("deviceProfile") || undefined;
    await this.perform("analyze", subject, (watch) =>
      this.server.request("opencl/analyze", { ...subject, profile, assembly: true }, watch),
    );
  }

  async launch(command: LaunchCommand, argument: Argument): Promise<void> {
    requireTrust();
    const subject = await subjectOf(this.server, argument);
    const params = { ...this.paramsOf(subject), pictures: true };
    await this.perform(command, subject, (watch) =>
      this.server.request(`opencl/${command}`, params, watch),
    );
  }

  async tune(argument: Argument, sweep?: Record<string, string>): Promise<void> {
    requireTrust();
    const subject = await subjectOf(this.server, argument);
    const params = { ...this.paramsOf(subject), sweep };
    const { best, speedUp } = await this.perform("tune", subject, (watch) =>
      this.server.request("opencl/tune", params, watch),
    );
    const message = `The best variant is ${times(speedUp.ratio)} as fast as the reference.`;
    if (
      speedUp.low > 1 &&
      (await vscode.window.showInformationMessage(message, "Put It in the Run File"))
    )
      await this.adopt(subject, best);
  }

  async tuneMacros(argument: Argument): Promise<void> {
    const pairsOf = (text: string): string[][] =>
      text
        .trim()
        .replace(/\s*([=,])\s*/g, "$1")
        .split(/\s+/)
        .map((pair) => pair.split("="));
    const typed = await vscode.window.showInputBox({
      title: "Tune macros",
      prompt: "The values to try. Each macro's first is the reference for the outputs.",
      placeHolder: "TILE=8,16,32 UNROLL=1,2,4",
      value: this.swept,
      validateInput: (text) =>
        pairsOf(text).every((pair) => pair.length === 2) ? undefined : "Write MACRO=VALUE,VALUE,…",
    });
    if (typed)
      await this.tune(
        argument,
        Object.fromEntries(pairsOf((this.swept = typed))) as Record<string, string>,
      );
  }

  async compare(argument: Argument): Promise<void> {
    const { source, kernel } = await subjectOf(this.server, argument);
    const [after, before] = this.results.history.timesOf(source, kernel);
    if (!after || !before)
      fail(
        "compare",
        "there is no previous result for this kernel",
        "Run or profile it, change it, and do so again.",
      );
    const comparison = await this.server.request("opencl/compare", {
      before: { ...before },
      after: { ...after },
    });
    await this.results.present(`Compare ${after.launch.kernel ?? ""}`, comparison);
  }

  /** Opens the kernel's run file, which the first call fills in with what a run would assume. */
  async editLaunch(argument: Argument): Promise<vscode.TextEditor> {
    requireTrust();
    const subject = await subjectOf(this.server, argument);
    const stem = [...new Set([parse(subject.source).name, subject.kernel ?? []].flat())].join(".");
    const path = subject.runFile ?? join(dirname(subject.source), `${stem}.clrun.json`);
    const params = { ...this.paramsOf(subject), saveLaunch: path };
    // One of that name that does not parse is the user's to mend.
    if (!existsSync(path))
      await withProgress("Filling in the launch", (watch) =>
        this.server.request("opencl/plan", params, watch),
      );
    return this.results.panel.open(path);
  }

  private paramsOf({ source, kernel, runFile }: Subject): Params<"opencl/run"> {
    return { source: runFile ?? source, kernel, ...this.placement.params };
  }

  /** As an edit that keeps the file's comments, and that the user can look over and undo. */
  private async adopt(subject: Subject, { global, local, defines }: Variant): Promise<void> {
    const editor = await this.editLaunch(subject);
    const { document } = editor;
    const formattingOptions = { insertSpaces: true, tabSize: 2, keepLines: true };
    const set = (text: string, path: string[], value: unknown): string =>
      applyEdits(
        text,
        modify(text, path, value, { formattingOptions }).map((edit) => ({
          ...edit,
          content: edit.content.replace(/\[[\s\d,]+\]/g, (sizes) => sizes.replace(/\s/g, "")),
        })),
      );
    let text = set(
      set(document.getText(), ["global"], global),
      ["local"],
      local.length ? local : undefined,
    );
    for (const [name, value] of Object.entries(defines)) text = set(text, ["defines", name], value);
    await editor.edit((edit) => edit.replace(new vscode.Range(0, 0, document.lineCount, 0), text));
  }

  private async perform<Result extends AnyResult>(
    command: string,
    subject: Subject,
    request: (watch: Watch) => Promise<Result>,
  ): Promise<Result> {
    const { source, kernel, runFile } = subject;
    const title = `${capitalized(command)} ${kernel ?? basename(source, ".clrun.json")}`;
    const texts = openTexts();
    const mark = (entry: Entry, previous?: RunResult): void => {
      const files = filesOf(entry.result)
        .add(source)
        .add(runFile ?? source);
      const now = openTexts();
      // What was edited while the request ran is not what the result describes.
      if ([...files].every((file) => !(file in texts && file in now) || texts[file] === now[file]))
        this.marks.set(`${command} ${source} ${kernel ?? ""}`, entry, files, previous);
    };
    try {
      const result = await withProgress(title, request);
      const previous = isTimed(result)
        ? this.results.history.timesOf(result.definition.file, result.launch.kernel)[0]
        : undefined;
      mark(Object.assign(await this.results.present(title, result, texts), { runFile }), previous);
      return result;
    } catch (error) {
      if (error instanceof Failed) mark({ title, result: error.failure, html: "", at: new Date() });
      throw error;
    }
  }
}
