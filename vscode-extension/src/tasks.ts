import * as vscode from "vscode";
import type { Placement } from "./placement";
import { findServer } from "./server";
import { findRunFiles } from "./sidebar";

interface Definition extends vscode.TaskDefinition {
  command: string;
  file: string;
  args?: string[];
}

/** Two matchers, since one that detects the kind of path loses the lines of a quick task. */
export function taskProvider(placement: Placement): vscode.Disposable {
  function taskOf(
    definition: Definition,
    scope: vscode.WorkspaceFolder | vscode.TaskScope,
    name?: string,
  ): vscode.Task {
    const { command, file, args = [] } = definition;
    const picked = Object.entries(command === "analyze" ? {} : placement.params).map(
      ([flag, value]) => `--${flag}=${value}`,
    );
    // The task's own flags come later, and so win.
    const execution = new vscode.ProcessExecution(findServer(), [
      command,
      ...picked,
      ...args,
      "--",
      file,
    ]);
    return new vscode.Task(definition, scope, name ?? `${command} ${file}`, "clscope", execution, [
      "$clscope",
      "$clscope-absolute",
    ]);
  }

  return vscode.tasks.registerTaskProvider("clscope", {
    async provideTasks() {
      const analyses = (vscode.workspace.workspaceFolders ?? []).map((folder) =>
        taskOf({ type: "clscope", command: "analyze", file: "." }, folder),
      );
      const launches = (await findRunFiles()).flatMap((uri) => {
        const folder = vscode.workspace.getWorkspaceFolder(uri) ?? vscode.TaskScope.Workspace;
        const file = vscode.workspace.asRelativePath(uri, false);
        return ["build", "run", "profile", "sanitize"].map((command) =>
          taskOf({ type: "clscope", command, file }, folder),
        );
      });
      return [...analyses, ...launches];
    },
    resolveTask: (task) =>
      taskOf(task.definition as Definition, task.scope ?? vscode.TaskScope.Workspace, task.name),
  });
}
