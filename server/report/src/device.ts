import type { Device } from "protocol";
import { bytes, count, duration, sizes } from "./format";

/** As names and values. Shared with the VS Code extension's side bar. */
export function deviceProperties(device: Device): [string, string][] {
  return [
    ["Type", device.type.toUpperCase()],
    ["Vendor", device.vendor],
    ["Platform", device.platform],
    ["Version", device.version],
    ["Language", device.languageVersion],
    ["Driver", device.driverVersion],
    ["Compute units", count(device.computeUnits)],
    ["Clock", `${count(device.clockMhz)} MHz`],
    ["Global memory", bytes(device.globalMemoryBytes)],
    ["Largest buffer", bytes(device.maxBufferBytes)],
    ["Local memory", bytes(device.localMemoryBytes)],
    ["Constant memory", bytes(device.constantMemoryBytes)],
    ["Largest work-group", count(device.maxWorkGroupSize)],
    ["Work-group limits", sizes(device.maxWorkItemSizes)],
    ["Address bits", count(device.addressBits)],
    ["Timer resolution", duration(device.timerResolutionNs)],
    ["Images", device.images ? "yes" : "no"],
  ];
}
