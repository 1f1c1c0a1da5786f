import { basename, dirname } from "node:path";
import type { Device, Failure } from "protocol";
import * as vscode from "vscode";
import { deviceProperties } from "../../server/report/src/device";
import { duration, plural } from "../../server/report/src/format";
import { isTimed, type Entry, type History } from "./history";
import type { Choice, Placement } from "./placement";
import { Failed } from "./server";
import { isRunFile } from "./subject";

/** Menus pass a command the item itself, so it carries what the command needs. */
export interface Item extends vscode.TreeItem {
  children?: () => Item[] | Promise<Item[]>;
  choice?: Choice;
  entry?: Entry;
  source?: string;
}

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const icon = (name: string, colour?: string): vscode.ThemeIcon =>
  new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);

function tree(
  id: string,
  roots: () => Item[] | Promise<Item[]>,
  changed: vscode.EventEmitter<void>,
): vscode.Disposable {
  return vscode.window.registerTreeDataProvider<Item>(id, {
    onDidChangeTreeData: changed.event,
    getTreeItem: (item) => item,
    getChildren: (item) => (item ? item.children?.() : roots()),
  });
}

function failureItem(failure: Failure): Item {
  return {
    label: failure.cause,
    tooltip: `${failure.cause}\n${failure.fix}`,
    iconPath: icon("warning", "problemsWarningIcon.foreground"),
    command: { title: "Details", command: "clscope.showFailure", arguments: [failure] },
  };
}

function deviceItem(target: string, device: Device, chosen?: Choice): Item {
  const inUse = chosen?.target === target && chosen.device.index === device.index;
  const extensions: Item = {
    label: "Extensions",
    description: String(device.extensions.length),
    collapsibleState: Collapsed,
    children: () => device.extensions.map((label) => ({ label })),
  };
  return {
    label: device.name,
    description: device.platform,
    iconPath: icon(inUse ? "pass-filled" : "chip"),
    contextValue: "device",
    choice: { target, device },
    collapsibleState: Collapsed,
    children: () => [
      ...deviceProperties(device).map(([label, description]) => ({
        label,
        description,
        tooltip: description,
      })),
      extensions,
    ],
  };
}

/** Another machine is not reached until its item is opened. */
function targetItem(placement: Placement, target: string): Item {
  async function children(): Promise<Item[]> {
    try {
      const { platforms, problems } = await placement.devices(target);
      return [
        ...platforms
          .flatMap(({ devices }) => devices)
          .map((device) => deviceItem(target, device, placement.choice)),
        ...problems.map(failureItem),
      ];
    } catch (error) {
      return [
        error instanceof Failed
          ? failureItem(error.failure)
          : { label: (error as Error).message, iconPath: icon("error") },
      ];
    }
  }
  const local = target === "local";
  return {
    label: local ? "This machine" : target,
    iconPath: icon(local ? "vm" : "remote"),
    collapsibleState: local ? Expanded : Collapsed,
    children,
  };
}

export async function findRunFiles(): Promise<vscode.Uri[]> {
  const found = await vscode.workspace.findFiles("**/*.clrun.json", "**/node_modules/**", 500);
  return found.sort((a, b) => a.path.localeCompare(b.path));
}

function runFileItem(uri: vscode.Uri): Item {
  return {
    label: basename(uri.fsPath, ".clrun.json"),
    description: dirname(vscode.workspace.asRelativePath(uri)).replace(/^\.$/, ""),
    resourceUri: uri,
    contextValue: "runFile",
    source: uri.fsPath,
    command: { title: "Open", command: "vscode.open", arguments: [uri] },
  };
}

function resultItem(entry: Entry): Item {
  const { result, title, at } = entry;
  const failed = !!result.error || result.findings.some(({ severity }) => severity === "error");
  const facts = [
    isTimed(result) && duration(result.time.medianNs),
    result.findings.length > 0 && plural(result.findings.length, "finding"),
    at.toLocaleTimeString(),
  ];
  return {
    label: title,
    description: facts.filter(Boolean).join(" · "),
    iconPath: failed ? icon("error", "problemsErrorIcon.foreground") : icon("graph"),
    contextValue: "result",
    entry,
    command: { title: "Show", command: "clscope.showReport", arguments: [entry] },
  };
}

export function sideBar(placement: Placement, history: History): vscode.Disposable[] {
  const runFilesChanged = new vscode.EventEmitter<void>();
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.clrun.json");
  return [
    watcher,
    watcher.onDidCreate(() => runFilesChanged.fire()),
    // The watcher misses a file whose folder is as new as it is, as that of a capture is.
    vscode.workspace.onDidOpenTextDocument(({ fileName }) => {
      if (isRunFile(fileName)) runFilesChanged.fire();
    }),
    watcher.onDidDelete(() => runFilesChanged.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => placement.changed.fire()),
    tree(
      "clscope.devices",
      async () =>
        (await placement.targets().catch(() => ["local"])).map((target) =>
          targetItem(placement, target),
        ),
      placement.changed,
    ),
    tree("clscope.runFiles", async () => (await findRunFiles()).map(runFileItem), runFilesChanged),
    tree("clscope.results", () => history.entries.map(resultItem), history.changed),
  ];
}
