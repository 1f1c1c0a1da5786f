import * as vscode from "vscode";

/** C and C++, where the server checks calls of OpenCL. Headers are left out. */
export const hostFiles = ["c", "cpp"].map((language) => ({
  scheme: "file",
  language,
  pattern: "**/*.{c,cc,cpp,cxx,c++,C}",
}));

const isCOrCpp = ({ languageId }: vscode.TextDocument): boolean =>
  languageId === "c" || languageId === "cpp";

const concernsOpenCl = (document: vscode.TextDocument): boolean =>
  isCOrCpp(document)
    ? /\bcl([A-Z]|::)|CL\//.test(document.getText())
    : document.languageId === "opencl" || document.fileName.endsWith(".clrun.json");

/** Any C or C++ file activates the extension, which then waits for one that has to do with OpenCL. */
export function onceNeeded(start: () => void): vscode.Disposable {
  const { textDocuments, onDidOpenTextDocument, onDidSaveTextDocument } = vscode.workspace;
  const look = (document: vscode.TextDocument): void => {
    if (concernsOpenCl(document)) begin();
  };
  const watching = vscode.Disposable.from(onDidOpenTextDocument(look), onDidSaveTextDocument(look));
  const begin = (): void => {
    watching.dispose();
    start();
  };
  if (!textDocuments.some(isCOrCpp) || textDocuments.some(concernsOpenCl)) begin();
  return watching;
}
