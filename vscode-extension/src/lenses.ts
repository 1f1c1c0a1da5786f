import * as vscode from "vscode";
import type { Subject } from "./subject";

/** Adds this extension's own commands to the server's lenses, and has all of them name the source. */
export function withOwnLenses(
  document: vscode.TextDocument,
  given: vscode.CodeLens[],
): vscode.CodeLens[] {
  const source = document.fileName;
  const lens = (
    range: vscode.Range,
    title: string,
    command: string,
    kernel?: string,
  ): vscode.CodeLens =>
    new vscode.CodeLens(range, { title, command, arguments: [{ source, kernel }] });
  const perKernel = given.flatMap(({ range, command }, i) => {
    if (!command) return [];
    const { kernel } = command.arguments?.[0] as Subject;
    const own = given[i + 1]?.range.isEqual(range)
      ? []
      : [lens(range, "Edit launch", "clscope.editLaunch", kernel)];
    return [lens(range, command.title, command.command, kernel), ...own];
  });
  const top = document.lineAt(0).range;
  const perFile = [lens(top, "Build", "clscope.build"), lens(top, "Analyze", "clscope.analyze")];
  return perKernel.length ? [...perFile, ...perKernel] : [];
}
