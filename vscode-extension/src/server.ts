import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { Failure, Methods } from "protocol";
import * as vscode from "vscode";
import {
  CodeActionRequest,
  CodeLensRequest,
  LanguageClient,
  ResponseError,
  State,
  TextDocumentSyncKind,
  WorkDoneProgress,
  type CodeLens,
  type RegistrationData,
  type TextDocumentChangeRegistrationOptions,
} from "vscode-languageclient/node";
import { hostFiles } from "./host";
import { withOwnLenses } from "./lenses";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Result<M extends Method> = Methods[M]["result"];

export interface Watch {
  cancellation?: vscode.CancellationToken;
  onProgress?: (message: string) => void;
}

export class Failed extends Error {
  constructor(readonly failure: Failure) {
    super(failure.cause);
  }
}

/** The server is missing, so not even Doctor can help. */
export class NoServer extends Error {}

export function fail(step: string, cause: string, fix: string): never {
  throw new Failed({ blame: "input", step, cause, fix, findings: [] });
}

/** Machine-scoped settings cannot be set by a workspace. */
export const settings = (): vscode.WorkspaceConfiguration =>
  vscode.workspace.getConfiguration("clscope");

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    // A relative path would be looked up in the workspace, which may be a stranger's.
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findServer(): string {
  const given = settings()
    .get("serverPath", "")
    .trim()
    .replace(/^~(?=\/)/, homedir());
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = (
    isAbsolute(given) ? [given] : folders.map((folder) => join(folder, given || "clscope"))
  ).find(isProgram);
  if (found) return found;
  throw new NoServer(
    given
      ? `The setting clscope.serverPath is "${given}", which is not a program.`
      : "The clscope server is not on the PATH.",
  );
}

/** Sends the server its JSON files and host code, and leaves their editing to other extensions. */
function shareOtherFiles(client: LanguageClient): void {
  const documentSelector = [
    { scheme: "file", pattern: "**/{*.clrun.json,clscope.json}" },
    ...hostFiles,
  ];
  const registration: RegistrationData<TextDocumentChangeRegistrationOptions> = {
    id: "others",
    registerOptions: { documentSelector, syncKind: TextDocumentSyncKind.Incremental },
  };
  client.getFeature("textDocument/didOpen").register(registration);
  client.getFeature("textDocument/didChange").register(registration);
  client.getFeature("textDocument/didClose").register(registration);
  client
    .getFeature(CodeActionRequest.method)
    .register({ id: "host", registerOptions: { documentSelector: hostFiles } });
}

export class Server implements vscode.Disposable {
  private client?: Promise<LanguageClient>;
  private tokens = 0;
  private readonly log = vscode.window.createOutputChannel("clscope server", { log: true });

  /** Starts the server if it is not running, as after more crashes than the library puts up with. */
  async start(): Promise<LanguageClient> {
    const known = this.client;
    const client = await known?.catch(() => undefined);
    if (client && client.state !== State.Stopped) return client;
    if (this.client === known || !this.client) this.client = this.launch();
    return this.client;
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async request<M extends Method>(
    method: M,
    params: Params<M>,
    { cancellation, onProgress }: Watch = {},
  ): Promise<Result<M>> {
    const client = await this.start();
    const workDoneToken = `clscope-${this.tokens++}`;
    const progress = client.onProgress(WorkDoneProgress.type, workDoneToken, (report) => {
      if (report.kind !== "end" && report.message)
        onProgress?.(
          report.percentage ? `${report.message} ${report.percentage}%` : report.message,
        );
    });
    try {
      return await client.sendRequest<Result<M>>(
        method,
        { ...params, workDoneToken },
        cancellation ?? new vscode.CancellationTokenSource().token,
      );
    } catch (error) {
      if (cancellation?.isCancellationRequested) throw new vscode.CancellationError();
      if (error instanceof ResponseError && error.data) throw new Failed(error.data as Failure);
      throw new Failed({
        blame: "environment",
        step: `ask the server for ${method}`,
        cause: `the server stopped before it answered (${(error as Error).message})`,
        fix: 'It is started again by itself. Try again, and see the "clscope server" output if this repeats.',
        findings: [],
      });
    } finally {
      progress.dispose();
    }
  }

  async lensesOf({ uri }: vscode.TextDocument): Promise<CodeLens[]> {
    const client = await this.start();
    return (
      (await client.sendRequest(CodeLensRequest.type, { textDocument: { uri: uri.toString() } })) ??
      []
    );
  }

  async stop(): Promise<void> {
    const stopping = this.client;
    this.client = undefined;
    // One that never started, or is already dead, has nothing to stop.
    await stopping?.then((client) => client.dispose()).catch(() => undefined);
  }

  dispose(): void {
    void this.stop();
    this.log.dispose();
  }

  private async launch(): Promise<LanguageClient> {
    const client = new LanguageClient(
      "clscope",
      { command: findServer(), args: ["serve"] },
      {
        documentSelector: [{ scheme: "file", language: "opencl" }],
        middleware: {
          provideCodeLenses: async (document, token, next) =>
            withOwnLenses(document, (await next(document, token)) ?? []),
        },
        initializationOptions: { clientCommands: true },
        outputChannel: this.log,
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) shareOtherFiles(client);
    });
    await client.start();
    return client;
  }
}
