// Works out which kernel, and which launch of it, a command is meant for.

import * as vscode from "vscode";
import { fail, type Server } from "./server";

export interface Subject {
  /** A source file or a run file. */
  source: string;
  kernel?: string;
  /** The run file that launches it, if there is one. */
  runFile?: string;
}

/** Lenses give a subject, menus a URI or a tree's item, and the palette nothing. */
export type Argument = Subject | vscode.Uri | undefined;

export const isRunFile = (path: string): boolean => path.endsWith(".clrun.json");

export function fileOf(argument: Argument): string {
  if (argument) return argument instanceof vscode.Uri ? argument.fsPath : argument.source;
  const document = editorInUse()?.document;
  if (!document)
    fail("choose a kernel", "no OpenCL file is open", "Open a .cl file or a run file.");
  if (document.isUntitled)
    fail(
      "choose a kernel",
      "the file has no name yet",
      "Save it once. After that, unsaved edits are used too.",
    );
  return document.uri.fsPath;
}

/** While the report has the focus there is no active editor, but the source is in sight. */
function editorInUse(): vscode.TextEditor | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (editor) =>
      editor && (editor.document.languageId === "opencl" || isRunFile(editor.document.fileName)),
  );
}

/** The kernel that is named, or that the cursor is in, or else the one that the user picks. */
export async function subjectOf(server: Server, argument: Argument): Promise<Subject> {
  const source = fileOf(argument);
  if (isRunFile(source)) return { source, runFile: source };

  // Asked afresh, since a run file may have come or gone since the lenses were drawn.
  const document = await vscode.workspace.openTextDocument(source);
  const kernels = (await server.lensesOf(document))
    .filter(({ command }) => command?.command === "clscope.run")
    .map(({ range, command }) => {
      const { source: launched, kernel = "" } = command?.arguments?.[0] as Subject;
      return {
        line: range.start.line,
        label: kernel,
        runFile: isRunFile(launched) ? launched : undefined,
      };
    });
  const named = argument && "kernel" in argument ? argument.kernel : undefined;
  if (named || kernels.length < 2) {
    const found = kernels.find(({ label }) => !named || label === named);
    return { source, kernel: named ?? found?.label, runFile: found?.runFile };
  }
  const editor = editorInUse();
  const cursor = editor?.document === document ? editor.selection.active.line : -1;
  const chosen =
    kernels.findLast(({ line }) => line <= cursor) ??
    (await vscode.window.showQuickPick(kernels, { title: "Which kernel?" }));
  if (!chosen) throw new vscode.CancellationError();
  return { source, kernel: chosen.label, runFile: chosen.runFile };
}
