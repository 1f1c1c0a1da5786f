import type { Failure, Finding } from "protocol";

export interface Place {
  file: string;
  line: number;
  column?: number;
}

/** What every result has, or a failure in its place. */
export interface AnyResult {
  method?: string;
  error?: Failure;
  findings?: Finding[];
}

interface Data {
  result: AnyResult;
  sources: Record<string, { text?: string; missing?: string }>;
}

export const { result, sources } = JSON.parse(
  document.getElementById("data")?.textContent ?? "",
) as Data;

const split = new Map<string, string[]>();

/** Empty if the page does not hold the file. */
export function linesOf(file: string): string[] {
  let lines = split.get(file);
  if (!lines) {
    const text = sources[file]?.text?.replace(/^\uFEFF|(\r\n?|\n)$/g, "");
    split.set(file, (lines = text?.split(/\r\n?|\n/) ?? []));
  }
  return lines;
}

export const textAt = ({ file, line }: Place): string => linesOf(file)[line - 1]?.trim() ?? "";
