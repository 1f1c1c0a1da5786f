// A profile's figures, line by line.

import type { ComponentChildren, VNode } from "preact";
import type {
  AccessPattern,
  AccessProfile,
  BranchProfile,
  LineProfile,
  ProfileResult,
  Work,
} from "protocol";
import type { Place } from "../data";
import { bytes, compact, count, greatest, percent, plural, sum, times } from "../format";
import { Bar } from "../parts/blocks";
import { byLine, type SourceProps } from "../source/source";

export const bytesOf = (bySpace: Work["bytesRead"]): number => sum(Object.values(bySpace));
export const operationsOf = (work: Work): number =>
  work.floatOperations + work.integerOperations + work.specialOperations;
export const hottestFirst = (lines: LineProfile[]): LineProfile[] =>
  [...lines].sort((a, b) => b.share - a.share);
export const splitShare = ({ warpSplits, warpVisits }: BranchProfile): number | undefined =>
  warpVisits ? warpSplits / warpVisits : undefined;
export const excess = ({
  transactions,
  idealTransactions,
}: AccessProfile | AccessPattern): number | undefined =>
  transactions && idealTransactions ? transactions / idealTransactions : undefined;

/** The greatest of the values, marked if it reaches `troubling`. */
export function worst(
  values: (number | undefined)[],
  format: (value: number) => string,
  troubling: number,
): VNode | false {
  const known = values.filter((value) => value !== undefined);
  return (
    known.length > 0 && (
      <span class={greatest(known) >= troubling ? "trouble" : undefined}>
        {format(greatest(known))}
      </span>
    )
  );
}

export function annotations(result: ProfileResult): Omit<SourceProps, "findings"> {
  const { sampling, latency } = result;
  const [lines, accesses, branches, loops, sites] = [
    byLine(result.lines),
    byLine(result.accesses),
    byLine(result.branches),
    byLine(result.loops),
    byLine(latency.sites),
  ];
  const hottest = greatest(result.lines.map(({ share }) => share));
  const heat = (at: Place): number => (lines(at)[0]?.share ?? 0) / (hottest || 1);

  function details(at: Place): ComponentChildren[] {
    const [line] = lines(at);
    if (!line) return ["Nothing ran on this line."];
    const moved = (verb: string, bySpace: Work["bytesRead"]): string[] =>
      Object.entries(bySpace).flatMap(([space, size]) =>
        size ? `${verb} ${bytes(size)} of ${space} memory` : [],
      );
    return [
      [
        `${percent(line.share)} of the cost`,
        `${count(line.executions)} executions`,
        `${compact(operationsOf(line))} operations`,
        ...moved("reads", line.bytesRead),
        ...moved("writes", line.bytesWritten),
      ].join(" · "),
      ...loops(at).map(
        ({ entries, iterations }) =>
          `The loop makes ${count(iterations / (entries || 1))} trips on average.`,
      ),
      ...branches(at).map((branch) => (
        <>
          <code>{branch.text}</code> holds {percent(branch.taken / (branch.executions || 1))} of the
          time, and splits {percent(splitShare(branch) ?? 0)} of warps.
        </>
      )),
      ...accesses(at).map(
        ({ text, space, write, transactions, idealTransactions }) =>
          transactions && (
            <>
              <code>{text}</code> {space} {write ? "store" : "load"}:{" "}
              {space === "local"
                ? plural(transactions, "bank pass", "bank passes")
                : plural(transactions, "transaction")}{" "}
              per warp, against an ideal of {count(idealTransactions ?? 0)}.
            </>
          ),
      ),
      ...sites(at).map(({ text, mean }) => (
        <>
          <code>{text}</code> takes {compact(mean)} {latency.unit}.
        </>
      )),
    ];
  }

  return {
    stops: result.lines.length ? hottestFirst(result.lines) : [result.definition],
    heat,
    details,
    gutters: [
      {
        title: "Cost",
        origin: "modelled",
        help: "This line's share of the kernel's cost",
        cell: (at) =>
          lines(at).map(
            ({ share }) =>
              share > 0 && (
                <Bar hot fraction={heat(at)}>
                  {percent(share)}
                </Bar>
              ),
          ),
      },
      {
        title: "Runs",
        origin: "counted",
        minor: true,
        help: "Executions, over all work-items",
        cell: (at) => lines(at).map(({ executions }) => compact(executions)),
      },
      {
        title: "Diverges",
        empty: !result.branches.length,
        origin: sampling.origin,
        help: "How often a warp splits at a branch on this line",
        cell: (at) => worst(branches(at).map(splitShare), percent, 0.1),
      },
      {
        title: "Traffic",
        empty: !result.accesses.some(excess),
        origin: sampling.origin,
        help: "Transactions or bank passes per warp, against the ideal. 1× is fully coalesced.",
        cell: (at) => worst(accesses(at).map(excess), times, 1.9),
      },
      {
        title: "Latency",
        empty: !latency.sites.length,
        origin: latency.origin,
        help: `The slowest access or barrier on this line, in ${latency.unit}`,
        cell: (at) =>
          worst(
            sites(at).map(({ mean }) => mean),
            compact,
            Infinity,
          ),
      },
    ],
  };
}
