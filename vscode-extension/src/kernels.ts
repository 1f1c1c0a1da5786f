// The commands that work on a kernel or its file.

import { existsSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import type { RunResult } from "protocol";
import * as vscode from "vscode";
import { capitalized } from "../../server/report/src/format";
import { isTimed, type AnyResult, type Entry } from "./history";
import { filesOf, type Marks } from "./marks";
import { requireTrust, withProgress } from "./messages";
import type { Placement } from "./placement";
import type { Results } from "./results";
import { Failed, fail, settings, type Server, type Watch } from "./server";
import { fileOf, isRunFile, runFileOf, subjectOf, type Argument, type Subject } from "./subject";

export type LaunchCommand = "run" | "profile" | "sanitize" | "tune";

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
    const source = (await runFileOf(subject)) ?? subject.source;
    const params = {
      source,
      kernel: subject.kernel,
      pictures: command !== "tune",
      ...this.placement.params,
    };
    await this.perform(
      command,
      subject,
      (watch) => this.server.request(`opencl/${command}`, params, watch),
      source,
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
  async editLaunch(argument: Argument): Promise<void> {
    requireTrust();
    const subject = await subjectOf(this.server, argument);
    let path = await runFileOf(subject);
    if (!path) {
      const stem = [...new Set([parse(subject.source).name, subject.kernel ?? []].flat())].join(
        ".",
      );
      const saveLaunch = (path = join(dirname(subject.source), `${stem}.clrun.json`));
      // One of that name that does not parse is the user's to mend.
      if (!existsSync(saveLaunch))
        await withProgress("Filling in the launch", (watch) =>
          this.server.request(
            "opencl/plan",
            { ...subject, saveLaunch, ...this.placement.params },
            watch,
          ),
        );
    }
    await this.results.panel.open(path);
  }

  private async perform(
    command: string,
    subject: Subject,
    request: (watch: Watch) => Promise<AnyResult>,
    launched = subject.source,
  ): Promise<void> {
    const title = `${capitalized(command)} ${subject.kernel ?? basename(subject.source, ".clrun.json")}`;
    const texts = openTexts();
    const mark = (entry: Entry, previous?: RunResult): void => {
      const files = filesOf(entry.result).add(subject.source).add(launched);
      const now = openTexts();
      // What was edited while the request ran is not what the result describes.
      if ([...files].every((file) => !(file in texts && file in now) || texts[file] === now[file]))
        this.marks.set(
          `${command} ${subject.source} ${subject.kernel ?? ""}`,
          entry,
          files,
          previous,
        );
    };
    try {
      const result = await withProgress(title, request);
      const previous = isTimed(result)
        ? this.results.history.timesOf(result.definition.file, result.launch.kernel)[0]
        : undefined;
      mark(await this.results.present(title, result, texts), previous);
    } catch (error) {
      if (error instanceof Failed) mark({ title, result: error.failure, html: "", at: new Date() });
      throw error;
    }
  }
}
