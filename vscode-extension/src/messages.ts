import * as vscode from "vscode";
import { Failed, NoServer, fail } from "./server";

/** Notifications make links of [text](command:…), and a path or a driver's log must not. */
export const inert = (text: string): string => text.replaceAll("](", "]\u200B(");

/** Shows an error, with buttons that run commands. */
function offer(message: string, buttons: Record<string, [string, ...unknown[]]>): void {
  void vscode.window.showErrorMessage(inert(message), ...Object.keys(buttons)).then((choice) => {
    const command = buttons[choice ?? ""];
    if (command) void vscode.commands.executeCommand(...command);
  });
}

export function showError(error: unknown): void {
  if (error instanceof vscode.CancellationError) {
    vscode.window.setStatusBarMessage("clscope: cancelled", 10000);
  } else if (error instanceof NoServer) {
    offer(
      `${error.message} Install clscope's package, or build it with "./dev build" and set clscope.serverPath to build/bin/clscope.`,
      {
        "Set the Path": ["workbench.action.openSettings", "clscope.serverPath"],
        "Try Again": ["clscope.restartServer"],
      },
    );
  } else if (!(error instanceof Failed)) {
    offer(`clscope: ${String(error)}`, {});
  } else if (!vscode.workspace.isTrusted) {
    offer(`clscope: ${error.failure.cause}. ${error.failure.fix}`, {
      "Manage Trust": ["workbench.trust.manage"],
    });
  } else {
    offer(`clscope: ${error.failure.cause.replace(/\.?$/, ".")} ${error.failure.fix}`, {
      Details: ["clscope.showFailure", error.failure],
      Doctor: ["clscope.doctor"],
    });
  }
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted)
    fail(
      "check the workspace",
      "nothing runs in Restricted Mode",
      "Trust this workspace to build and run its kernels.",
    );
}

/** Shows progress, with a Cancel button, for as long as `work` takes. */
export async function withProgress<T>(
  title: string,
  work: (watch: {
    cancellation: vscode.CancellationToken;
    onProgress: (message: string) => void;
  }) => Promise<T>,
): Promise<T> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: inert(title), cancellable: true },
    (progress, cancellation) =>
      work({ cancellation, onProgress: (message) => progress.report({ message: inert(message) }) }),
  );
}
