import type { Failure } from "protocol";
import * as vscode from "vscode";
import { History, type Entry } from "./history";
import { onceNeeded } from "./host";
import { Kernels } from "./kernels";
import { Marks } from "./marks";
import { requireTrust, showError, withProgress } from "./messages";
import { Panel } from "./panel";
import { Placement } from "./placement";
import { Results } from "./results";
import { Server } from "./server";
import { sideBar, type Item } from "./sidebar";
import type { Argument } from "./subject";
import { taskProvider } from "./tasks";
import { Traces } from "./trace";

let cleanUp: (() => Promise<void>) | undefined;

export function activate({
  subscriptions,
  workspaceState,
  extensionUri,
}: vscode.ExtensionContext): void {
  const server = new Server();
  const placement = new Placement(server, workspaceState);
  const history = new History();
  const marks = new Marks(subscriptions);
  const panel: Panel = new Panel((entry, message) => traces.answer(entry, message));
  const results = new Results(server, history, panel);
  const kernels = new Kernels(server, placement, results, marks);
  const traces = new Traces(server, placement, results, workspaceState);

  const commands: Record<string, (argument: never) => unknown> = {
    build: (argument: Argument) => kernels.build(argument),
    analyze: (argument: Argument) => kernels.analyze(argument),
    run: (argument: Argument) => kernels.launch("run", argument),
    profile: (argument: Argument) => kernels.launch("profile", argument),
    sanitize: (argument: Argument) => kernels.launch("sanitize", argument),
    tune: (argument: Argument) => kernels.tune(argument),
    tuneMacros: (argument: Argument) => kernels.tuneMacros(argument),
    compare: (argument: Argument) => kernels.compare(argument),
    editLaunch: (argument: Argument) => kernels.editLaunch(argument),
    trace: () => traces.start(),
    snapshot: () => traces.snapshot(),
    async doctor() {
      requireTrust();
      await results.present(
        "Doctor",
        await withProgress("Doctor", (watch) =>
          server.request("opencl/doctor", placement.params, watch),
        ),
      );
    },
    selectDevice: () => placement.pick(),
    useDevice: (item: Item) => placement.select(item.choice),
    editTargets: async () => panel.open(await placement.targetsFile()),
    refreshDevices: () => placement.changed.fire(),
    showReport: (entry?: Entry) => results.show(entry),
    showFailure: (failure: Failure) => results.showFailure(failure),
    saveReport: (item?: Item) => results.save(item?.entry),
    openResult: () => results.open(),
    clearMarks: () => marks.clear(),
    restartServer: () => server.restart(),
    async openExample() {
      const uri = await vscode.window.showSaveDialog({
        defaultUri: vscode.workspace.workspaceFolders?.map(({ uri }) =>
          vscode.Uri.joinPath(uri, "matmul.cl"),
        )[0],
      });
      if (!uri) return;
      await vscode.workspace.fs.copy(vscode.Uri.joinPath(extensionUri, "media/matmul.cl"), uri, {
        overwrite: true,
      });
      await panel.open(uri.fsPath);
    },
  };
  for (const [name, handler] of Object.entries(commands))
    subscriptions.push(
      vscode.commands.registerCommand(`clscope.${name}`, (argument: never) =>
        Promise.resolve(argument).then(handler).catch(showError),
      ),
    );

  subscriptions.push(
    server,
    placement,
    panel,
    traces,
    taskProvider(placement),
    ...sideBar(placement, history),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("clscope.serverPath")) server.restart().catch(showError);
    }),
    vscode.workspace.onDidSaveTextDocument(({ fileName }) => {
      if (fileName.endsWith("/targets.json")) placement.changed.fire();
    }),
  );
  cleanUp = () => server.stop();
  subscriptions.push(
    onceNeeded(() => {
      placement.show();
      server.start().catch(showError);
    }),
  );
}

export async function deactivate(): Promise<void> {
  await cleanUp?.();
}
