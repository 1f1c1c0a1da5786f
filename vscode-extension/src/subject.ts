// Works out which kernel, and which launch of it, a command is meant for.

import { readFile, readdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import type { Launch } from "protocol";
import * as vscode from "vscode";
import { fail, type Server } from "./server";

export interface Subject {
  /** A source file or a run file. */
  source: string;
  kernel?: string;
}

/** Lenses give a subject, menus a URI or a tree's item, and the palette nothing. */
export type Argument = Subject | vscode.Uri | undefined;

export const isRunFile = (path: string): boolean => path.endsWith(".clrun.json");

export function fileOf(argument: Argument): string {
  if (argument)
    return argument instanceof vscode.Uri ? argument.fsPath : resolvePath(argument.source);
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

const resolvePath = (source: string): string =>
  source.startsWith("file:") ? vscode.Uri.parse(source).fsPath : source;

/** While the report has the focus there is no active editor, but the source is in sight. */
function editorInUse(): vscode.TextEditor | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (editor) =>
      editor && (editor.document.languageId === "opencl" || isRunFile(editor.document.fileName)),
  );
}

/** The kernel that the cursor is in, or else the one that the user picks. */
export async function subjectOf(server: Server, argument: Argument): Promise<Subject> {
  const source = fileOf(argument);
  if (argument && "source" in argument) return { source, kernel: argument.kernel };
  if (isRunFile(source)) return { source };

  const document = await vscode.workspace.openTextDocument(source);
  await server.start();
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>(
    "vscode.executeCodeLensProvider",
    document.uri,
  );
  const kernels = lenses
    .filter(({ command }) => command?.command === "clscope.run")
    .map(({ range, command }) => ({
      line: range.start.line,
      label: (command?.arguments?.[0] as Subject).kernel ?? "",
    }));
  const editor = editorInUse();
  const cursor = editor?.document === document ? editor.selection.active.line : -1;
  if (kernels.length < 2) return { source, kernel: kernels[0]?.label };
  const chosen =
    kernels.findLast(({ line }) => line <= cursor) ??
    (await vscode.window.showQuickPick(kernels, { title: "Which kernel?" }));
  if (!chosen) throw new vscode.CancellationError();
  return { source, kernel: chosen.label };
}

/** Of the run files beside the source that launch this kernel, the one edited last. */
export async function runFileOf({ source, kernel }: Subject): Promise<string | undefined> {
  if (isRunFile(source)) return source;
  const folder = dirname(source);
  let latest: { path: string; edited: number } | undefined;
  for (const name of (await readdir(folder).catch(() => [])).filter(isRunFile)) {
    const path = join(folder, name);
    const open = vscode.workspace.textDocuments.find(({ fileName }) => fileName === path);
    const launch = parse(open?.getText() ?? (await readFile(path, "utf8").catch(() => ""))) as
      Launch | null | undefined;
    if (typeof launch?.source !== "string" || resolve(folder, launch.source) !== source) continue;
    if (kernel && launch.kernel && launch.kernel !== kernel) continue;
    const edited = open?.isDirty ? Infinity : (await stat(path)).mtimeMs;
    if (!latest || edited > latest.edited) latest = { path, edited };
  }
  return latest?.path;
}
