import { homedir } from "node:os";
import * as vscode from "vscode";
import type { Entry } from "./history";
import { positionOf } from "./marks";
import { showError } from "./messages";

export type PageMessage =
  | { hook: "Open"; values: [file: string, line: number, column: number] }
  | { hook: "Save"; values: [name: string, text: string] }
  | { hook: "Capture"; values: [kernel: string, index: number] }
  | { hook: "Timeline"; values: [fromNs: number, toNs: number] };

/** Defines the page's hooks, and passes on the theme. It runs before the page's own policy applies. */
const bridge = `<script>
const vscode = acquireVsCodeApi();
for (const hook of ["Open", "Save", "Capture", "Timeline"])
  window["clscope" + hook] = (...values) => vscode.postMessage({ hook, values });
addEventListener("message", ({ data }) => data.timeline && window.clscopeShowTimeline?.(data.timeline));
addEventListener("DOMContentLoaded", () => {
  const follow = () => (document.documentElement.dataset.theme = /light/.test(document.body.dataset.vscodeThemeKind) ? "light" : "dark");
  new MutationObserver(follow).observe(document.body, { attributes: true });
  follow();
});
</script>`;

export async function saveAs(
  name: string,
  contents: (path: string) => string,
  filters?: Record<string, string[]>,
): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const uri = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(folder, name),
    filters,
  });
  if (uri) await vscode.workspace.fs.writeFile(uri, Buffer.from(contents(uri.path)));
}

/** The one report, beside the source. */
export class Panel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  entry?: Entry;

  constructor(
    private readonly onTraceMessage: (entry: Entry, message: PageMessage) => Promise<unknown>,
  ) {}

  show(entry: Entry): void {
    this.panel ??= this.create();
    this.panel.title = entry.title;
    if (this.entry !== entry)
      this.panel.webview.html = entry.html.replace("<head>", `<head>${bridge}`);
    this.entry = entry;
    this.panel.reveal(undefined, true);
  }

  /** Opens a file away from the report, so that both stay in sight. */
  async open(file: string, line = 1, column = 1): Promise<vscode.TextEditor> {
    const document = await vscode.workspace.openTextDocument(file);
    const position = positionOf(document, line, column);
    const visible = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
    const other =
      this.panel?.viewColumn === vscode.ViewColumn.One
        ? vscode.ViewColumn.Two
        : vscode.ViewColumn.One;
    return vscode.window.showTextDocument(document, {
      viewColumn: visible?.viewColumn ?? other,
      selection: new vscode.Range(position, position),
    });
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "clscope.report",
      "Report",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableFindWidget: true,
        retainContextWhenHidden: true,
        localResourceRoots: [],
      },
    );
    panel.onDidDispose(() => (this.panel = this.entry = undefined));
    panel.webview.onDidReceiveMessage((message: PageMessage) =>
      this.answer(message).catch(showError),
    );
    return panel;
  }

  private async answer(message: PageMessage): Promise<void> {
    const { entry } = this;
    if (message.hook === "Open") await this.open(...message.values);
    else if (message.hook === "Save") await saveAs(message.values[0], () => message.values[1]);
    else if (entry) {
      const answer = await this.onTraceMessage(entry, message);
      if (answer && entry === this.entry) await this.panel?.webview.postMessage(answer);
    }
  }
}
