import type { VNode } from "preact";
import type { ProfileResult } from "protocol";
import { textAt } from "../data";
import { bytes, compact, count, percent, rate, sum, times } from "../format";
import { Banner, Figures, Remarks, prose, type Figure } from "../parts/blocks";
import { Bars } from "../parts/chart";
import { Excerpt, Findings } from "../parts/findings";
import type { Page, Tab } from "../parts/shell";
import { Table, place } from "../parts/table";
import { sourceTab } from "../source/source";
import { summaryTab } from "./basic";
import { designTabs } from "./design";
import {
  Assumed,
  Steps,
  TimingChart,
  launchHeading,
  launchTab,
  outputsTab,
  timeFigure,
} from "./launch";
import {
  annotations,
  bytesOf,
  excess,
  hottestFirst,
  operationsOf,
  splitShare,
} from "./profile-lines";
import { Threads } from "./profile-threads";
import { RooflineCard } from "./roofline";

function keyFigures({
  time,
  totals,
  accesses,
  branches,
  sampling,
  executionUnits,
}: ProfileResult): (Figure | false)[] {
  const perSecond = (amount: number, unit: string): string | undefined =>
    time.medianNs ? rate((amount / time.medianNs) * 1e9, unit) : undefined;
  const traffic = (totals.bytesRead.global ?? 0) + (totals.bytesWritten.global ?? 0);
  const global = accesses.filter(({ space, transactions }) => space === "global" && transactions);
  const needed = sum(global.map((access) => (access.idealTransactions ?? 0) * access.executions));
  const made = sum(global.map((access) => (access.transactions ?? 0) * access.executions));
  const visits = sum(branches.map(({ warpVisits }) => warpVisits));
  const { units, span } = executionUnits;
  return [
    timeFigure(time),
    {
      label: "Operations",
      value: compact(operationsOf(totals)),
      origin: "counted",
      detail: totals.floatOperations
        ? perSecond(totals.floatOperations, "FLOP")
        : perSecond(operationsOf(totals), "op"),
    },
    {
      label: "Global memory",
      value: bytes(traffic),
      origin: "counted",
      detail: `${perSecond(traffic, "B") ?? "as"} requested`,
    },
    made > 0 && {
      label: "Coalescing",
      value: percent(Math.min(needed / made, 1)),
      origin: sampling.origin,
      detail: "of the ideal",
    },
    visits > 0 && {
      label: "Divergence",
      value: percent(sum(branches.map(({ warpSplits }) => warpSplits)) / visits),
      origin: sampling.origin,
      detail: "of branch visits",
    },
    span > 0 &&
      units.length > 0 && {
        label: "Units busy",
        value: percent(Math.min(sum(units.map(({ busy }) => busy)) / units.length / span, 1)),
        origin: executionUnits.origin,
        detail: `mean of ${count(units.length)}`,
      },
  ];
}

function Summary({ result }: { result: ProfileResult }): VNode {
  const { verdict, totals } = result;
  const mix = [
    { name: "floating-point", value: totals.floatOperations },
    { name: "integer", value: totals.integerOperations },
    { name: "special functions", value: totals.specialOperations },
    ...[false, true].flatMap((writes) =>
      [...new Set(result.accesses.map(({ space }) => space))].map((wanted) => ({
        name: `${wanted} ${writes ? "stores" : "loads"}`,
        value: sum(
          result.accesses
            .filter(({ space, write }) => space === wanted && write === writes)
            .map(({ executions }) => executions),
        ),
      })),
    ),
  ]
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value);
  return (
    <>
      <Banner tone="info" title={prose(verdict.limit)} origin={verdict.origin}>
        <ol class="culprits">
          {verdict.lines.map((note) => (
            <li>
              <Excerpt at={note} />
              <p>{prose(note.message)}</p>
            </li>
          ))}
        </ol>
        {verdict.advice.map((advice) => (
          <p class="advice">
            <b>Try</b> <span>{prose(advice)}</span>
          </p>
        ))}
        <Assumed assumed={result.assumed} />
      </Banner>
      <Figures figures={keyFigures(result)} />
      <Findings findings={result.findings} />
      <Table
        title="Instruction mix"
        origin="counted"
        half
        note="As the source asks for them, over all work-items. The compiler may remove some."
        rows={mix}
        columns={({ text, bar }) => [
          text("Kind", (row) => row.name),
          bar("Executed", (row) => row.value),
        ]}
        chart={<Bars amounts={mix} label="executed" />}
      />
      <TimingChart time={result.time} half />
      <Steps result={result} />
      {result.roofline && <RooflineCard roofline={result.roofline} />}
      <Remarks title="Bear in mind" remarks={result.caveats} />
    </>
  );
}

function Tables({ result }: { result: ProfileResult }): VNode {
  const { sampling } = result;
  const sampled = `${sampling.origin} for warps of ${sampling.warpSize}, in ${count(sampling.sampledGroups)} of ${count(sampling.groups)} work-groups. ${sampling.method}`;
  return (
    <>
      <Table
        title="Lines"
        origin="counted"
        note="Cost is modelled from the counts."
        limit={15}
        rows={hottestFirst(result.lines)}
        columns={({ code, number, bar }) => [
          place,
          code("Source", textAt),
          bar("Cost", (row) => row.share, percent),
          number("Executions", (row) => row.executions),
          number("Operations", operationsOf, compact),
          number("Read", (row) => bytesOf(row.bytesRead), bytes),
          number("Written", (row) => bytesOf(row.bytesWritten), bytes),
        ]}
      />
      <Table
        title="Memory accesses"
        origin="counted"
        note={`Transactions are per warp: segments of global memory, or passes through the banks of local memory. They are ${sampled}`}
        limit={15}
        rows={[...result.accesses].sort(
          (a, b) => b.executions * (excess(b) ?? 1) - a.executions * (excess(a) ?? 1),
        )}
        columns={({ text, code, number, bar }) => [
          place,
          code("Access", (row) => row.text),
          text("Kind", (row) => `${row.space} ${row.write ? "store" : "load"}`),
          number("Executions", (row) => row.executions),
          number("Transactions", (row) => row.transactions),
          number("Ideal", (row) => row.idealTransactions),
          bar("Against ideal", excess, times),
        ]}
      />
      <Table
        title="Branches"
        origin="counted"
        note={`Splits are ${sampled}`}
        limit={15}
        rows={[...result.branches].sort((a, b) => b.warpSplits - a.warpSplits)}
        columns={({ code, number, bar }) => [
          place,
          code("Condition", (row) => row.text),
          number("Executions", (row) => row.executions),
          number("Taken", (row) => row.taken / row.executions, percent),
          bar("Warps split", splitShare, percent),
        ]}
      />
      <Table
        title="Loops"
        origin="counted"
        limit={15}
        rows={result.loops}
        columns={({ code, number, bar }) => [
          place,
          code("Source", textAt),
          number("Entries", (row) => row.entries),
          bar("Iterations", (row) => row.iterations),
          number("Mean trips", (row) => row.iterations / row.entries),
        ]}
      />
    </>
  );
}

/** A trace that profiled a launch has these too. */
export function profileTabs(result: ProfileResult, first = "Summary"): (Tab | false)[] {
  if (result.design) return designTabs(result, result.design);
  return [
    { ...summaryTab(() => <Summary result={result} />), name: first },
    sourceTab({ findings: result.findings, ...annotations(result) }),
    { name: "Threads", content: () => <Threads result={result} /> },
    { name: "Counts", content: () => <Tables result={result} /> },
  ];
}

export function profilePage(result: ProfileResult): Page {
  return {
    kind: "Profile",
    ...launchHeading(result),
    tabs: [...profileTabs(result), outputsTab(result), launchTab(result)],
  };
}
