import type { Failure, Finding, RunResult } from "protocol";
import * as vscode from "vscode";

export interface AnyResult {
  method?: string;
  findings: Finding[];
  error?: Failure;
}

export interface Entry {
  title: string;
  result: AnyResult;
  /** Made at once, while the sources are still those that the result describes. */
  html: string;
  at: Date;
  runFile?: string;
  /** It was read from a file, so the user did not choose the command that it names. */
  foreign?: boolean;
}

const capacity = 30;

export const isTimed = (result: AnyResult): result is RunResult => "time" in result;

export class History {
  /** The newest first. */
  entries: Entry[] = [];
  readonly changed = new vscode.EventEmitter<void>();

  add(entry: Entry): void {
    this.entries = [entry, ...this.entries].slice(0, capacity);
    this.changed.fire();
  }

  /** The timed results of a kernel in a source file, or of a run file, the newest first. */
  timesOf(file: string, kernel?: string): RunResult[] {
    return this.entries.flatMap(({ result, runFile }) =>
      isTimed(result) &&
      [result.definition.file, result.launch.source, runFile].includes(file) &&
      (!kernel || result.launch.kernel === kernel)
        ? result
        : [],
    );
  }
}
