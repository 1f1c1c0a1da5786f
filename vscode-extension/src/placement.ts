import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Device, DevicesResult } from "protocol";
import * as vscode from "vscode";
import { requireTrust } from "./messages";
import type { Server } from "./server";

export interface Choice {
  target: string;
  device: Device;
}

/** The machine and the device that the user picked, shown in the status bar. */
export class Placement implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "clscope.device",
    vscode.StatusBarAlignment.Right,
    100,
  );
  readonly changed = new vscode.EventEmitter<void>();

  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
  ) {
    this.item.name = "OpenCL device";
    this.item.command = "clscope.selectDevice";
  }

  get choice(): Choice | undefined {
    return this.state.get("choice");
  }

  /** Empty until the user picks, so that a run file's own choice holds. */
  get params(): { target?: string; device?: string } {
    const { choice } = this;
    return choice ? { target: choice.target, device: String(choice.device.index) } : {};
  }

  /** "local", and the names in the user's own settings. */
  async targets(): Promise<string[]> {
    return (await this.server.request("opencl/targets", {})).targets.map(({ name }) => name);
  }

  /** Creates it if there is none yet. */
  async targetsFile(): Promise<string> {
    const { file } = await this.server.request("opencl/targets", {});
    await mkdir(dirname(file), { recursive: true });
    if (!existsSync(file))
      await writeFile(file, '{\n  // "board": { "address": "ssh://root@board.local" }\n}\n');
    return file;
  }

  devices(target: string): Promise<DevicesResult> {
    requireTrust();
    return this.server.request("opencl/devices", { target });
  }

  async select(choice?: Choice): Promise<void> {
    await this.state.update("choice", choice);
    this.show();
    this.changed.fire();
  }

  async pick(): Promise<void> {
    const targets = await this.targets();
    const target =
      targets.length > 1
        ? await vscode.window.showQuickPick(targets, { title: "Which machine?" })
        : "local";
    if (!target) return;
    const items = this.devices(target).then(({ platforms }) => [
      ...platforms
        .flatMap(({ devices }) => devices)
        .map((device) => ({
          label: device.name,
          description: `${device.type.toUpperCase()} · ${device.platform}`,
          choice: { target, device },
        })),
      {
        label: "Automatic",
        description: "what the run file says, or else this machine's default",
        choice: undefined,
      },
    ]);
    const picked = await vscode.window.showQuickPick(items, { title: "Which device?" });
    if (picked) await this.select(picked.choice);
  }

  dispose(): void {
    this.item.dispose();
  }

  show(): void {
    const { choice } = this;
    const name = choice
      ? `${choice.target === "local" ? "" : `${choice.target}: `}${choice.device.name}`
      : "Automatic";
    this.item.text = `$(chip) ${name.length > 36 ? `${name.slice(0, 35)}…` : name}`;
    this.item.tooltip = `OpenCL device: ${name}`;
    this.item.show();
  }
}
