// What a result leaves in the editor: problems, heat, and the time above the kernel.

import type { Finding, LineProfile, Note, ProfileResult, RunResult } from "protocol";
import * as vscode from "vscode";
import {
  change,
  count,
  duration,
  greatest,
  groupBy,
  percent,
} from "../../server/report/src/format";
import { isTimed, type AnyResult, type Entry } from "./history";

interface Mark {
  entry: Entry;
  previous?: RunResult;
  /** An edit of any of these makes the mark stale. */
  files: Set<string>;
  problems: [string, vscode.Diagnostic][];
}

const heatLevels = 6;
const severities = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  hint: vscode.DiagnosticSeverity.Information,
};

const linesOf = (result: AnyResult): LineProfile[] =>
  result.method === "opencl/profile" ? (result as ProfileResult).lines : [];

/** The files whose lines a result speaks of. */
export function filesOf(result: AnyResult): Set<string> {
  const places = [
    ...result.findings.flatMap((finding) => [finding, ...finding.notes]),
    ...linesOf(result),
  ];
  return new Set(
    [...places, ...(isTimed(result) ? [result.definition] : [])].map(({ file }) => file),
  );
}

/** The server counts columns in bytes, and VS Code in UTF-16 units. */
export function positionOf(
  document: vscode.TextDocument,
  line: number,
  column: number,
): vscode.Position {
  const { text, lineNumber } = document.lineAt(Math.min(Math.max(line, 1), document.lineCount) - 1);
  return new vscode.Position(
    lineNumber,
    Buffer.from(text)
      .subarray(0, Math.max(column - 1, 0))
      .toString().length,
  );
}

const documentOf = (file: string): vscode.TextDocument | undefined =>
  vscode.workspace.textDocuments.find(({ fileName }) => fileName === file);

function locate({ file, line, column }: Note): vscode.Location {
  const document = documentOf(file);
  const start = document
    ? positionOf(document, line, column)
    : new vscode.Position(Math.max(line - 1, 0), Math.max(column - 1, 0));
  return new vscode.Location(
    vscode.Uri.file(file),
    document?.getWordRangeAtPosition(start) ?? start,
  );
}

function problemOf(finding: Finding): [string, vscode.Diagnostic] {
  const problem = new vscode.Diagnostic(
    locate(finding).range,
    finding.message,
    severities[finding.severity],
  );
  problem.source = "clscope";
  problem.code = finding.rule;
  problem.relatedInformation = finding.notes.map(
    (note) => new vscode.DiagnosticRelatedInformation(locate(note), note.message),
  );
  return [finding.file, problem];
}

function heatDecoration(level: number): vscode.TextEditorDecorationType {
  const strength = (level + 1) / heatLevels;
  const width = 2 + 12 * strength;
  const icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect x="${15 - width}" y="2" width="${width}" height="12" rx="1.5" fill="#f07228" opacity="${0.45 + 0.55 * strength}"/></svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(
      `data:image/svg+xml;base64,${Buffer.from(icon).toString("base64")}`,
    ),
    gutterIconSize: "contain",
    isWholeLine: true,
    backgroundColor: `rgba(240, 114, 40, ${(0.16 * level) / (heatLevels - 1)})`,
    overviewRulerColor: level > 1 ? `rgba(240, 114, 40, ${strength})` : undefined,
    after: { color: new vscode.ThemeColor("editorCodeLens.foreground"), margin: "0 0 0 2em" },
  });
}

export class Marks implements vscode.CodeLensProvider {
  /** By the command and the kernel that left them, the newest last. */
  private readonly marks = new Map<string, Mark>();
  private readonly problems = vscode.languages.createDiagnosticCollection("clscope results");
  private readonly heat = Array.from({ length: heatLevels }, (_, level) => heatDecoration(level));
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;

  constructor(subscriptions: vscode.Disposable[]) {
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    // An open file reports its own changes, and saving it is none.
    const changedOnDisk = ({ fsPath }: vscode.Uri): void => {
      if (!documentOf(fsPath)) this.clear(fsPath);
    };
    subscriptions.push(
      watcher,
      watcher.onDidChange(changedOnDisk),
      watcher.onDidDelete(changedOnDisk),
      this.problems,
      ...this.heat,
      vscode.languages.registerCodeLensProvider({ language: "opencl" }, this),
      vscode.window.onDidChangeVisibleTextEditors(() => this.paint()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length) this.clear(document.fileName);
      }),
    );
  }

  set(key: string, entry: Entry, files: Set<string>, previous?: RunResult): void {
    this.marks.delete(key);
    this.marks.set(key, { entry, previous, files, problems: entry.result.findings.map(problemOf) });
    this.refresh();
  }

  /** Removes the marks that describe the file, or all of them. */
  clear(file?: string): void {
    const stale = [...this.marks].filter(([, { files }]) => !file || files.has(file));
    for (const [key] of stale) this.marks.delete(key);
    if (stale.length) this.refresh();
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const lenses = new Map<number, vscode.CodeLens[]>();
    for (const { entry, previous } of this.marks.values()) {
      const { result } = entry;
      if (!isTimed(result) || result.definition.file !== document.fileName) continue;
      const range = document.lineAt(positionOf(document, result.definition.line, 1)).range;
      const before = previous?.time.medianNs;
      const title = `$(watch)\u00A0${duration(result.time.medianNs)}${before ? ` (${change(result.time.medianNs / before - 1)})` : ""}`;
      const tooltip = `The median on ${result.device.name}${before ? `, against ${duration(before)} last time, on ${previous.device.name}` : ""}. Click for the report.`;
      const compare = {
        title: "Compare with previous",
        command: "clscope.compare",
        arguments: [{ source: document.fileName, kernel: result.launch.kernel }],
      };
      lenses.set(range.start.line, [
        new vscode.CodeLens(range, {
          title,
          tooltip,
          command: "clscope.showReport",
          arguments: [entry],
        }),
        ...(previous ? [new vscode.CodeLens(range, compare)] : []),
      ]);
    }
    return [...lenses.values()].flat();
  }

  private refresh(): void {
    this.problems.clear();
    const all = [...this.marks.values()].flatMap(({ problems }) => problems);
    for (const [file, problems] of groupBy(all, ([file]) => file)) {
      // The server may already show the same finding from the text alone, and so may two commands.
      const identity = ({ range, message }: vscode.Diagnostic): string =>
        `${range.start.line}:${message}`;
      const unique = new Map(problems.map(([, problem]) => [identity(problem), problem]));
      for (const shown of vscode.languages.getDiagnostics(vscode.Uri.file(file)))
        unique.delete(identity(shown));
      this.problems.set(vscode.Uri.file(file), [...unique.values()]);
    }
    this.paint();
    this.changed.fire();
  }

  private paint(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const byLine = new Map<number, { level: number; line: LineProfile }>();
      for (const { entry } of this.marks.values()) {
        const lines = linesOf(entry.result);
        const hottest = greatest(lines.map(({ share }) => share));
        for (const line of lines)
          if (
            line.file === editor.document.fileName &&
            line.share > 0 &&
            line.line <= editor.document.lineCount
          )
            byLine.set(line.line, {
              level: Math.round((line.share / hottest) * (heatLevels - 1)),
              line,
            });
      }
      const byLevel = groupBy([...byLine.values()], ({ level }) => level);
      this.heat.forEach((decoration, level) =>
        editor.setDecorations(
          decoration,
          (byLevel.get(level) ?? []).map(({ line }) => ({
            range: editor.document.lineAt(line.line - 1).range,
            hoverMessage: `${percent(line.share)} of the kernel's cost (modelled), ${count(line.executions)} executions (counted)`,
            renderOptions:
              line.share >= 0.05 ? { after: { contentText: percent(line.share) } } : undefined,
          })),
        ),
      );
    }
  }
}
