// The profile of an FPGA design: its snapshots, and one snapshot's kernels, channels and lines.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type {
  DesignProfile,
  EndProfile,
  ProfileResult,
  ReplicaProfile,
  Snapshot,
  VendorCounters,
} from "protocol";
import { textAt, type Place } from "../data";
import { compact, count, duration, greatest, groupBy, plural, sum } from "../format";
import { Banner, Card, Figures, Remarks } from "../parts/blocks";
import { Findings } from "../parts/findings";
import { ChannelGraph } from "../parts/graph";
import { Link } from "../parts/link";
import type { Tab } from "../parts/shell";
import { Table, place } from "../parts/table";
import { byLine, sourceTab } from "../source/source";
import { summaryTab } from "./basic";
import { Assumed, Steps, timeFigure } from "./launch";

interface Props {
  design: DesignProfile;
  snapshot: Snapshot;
}

const itemsOf = (ends: EndProfile[], written: boolean): number =>
  sum(ends.map(({ write, items }) => (write === written ? items : 0)));
const itemsRead = ({ ends }: Snapshot): number => itemsOf(ends, false);
const withoutIndices = (name: string): string => name.replace(/\[.*/, "");
const verbOf = ({ write }: { write: boolean }): string => (write ? "write" : "read");

function activityOf({ state, waitsOn }: ReplicaProfile): string {
  if (!waitsOn) return state;
  return `${waitsOn.blocking ? "waiting" : "polling"} to ${verbOf(waitsOn)} ${waitsOn.channel}`;
}

export function VendorCard({ vendor }: { vendor?: VendorCounters }): VNode | null {
  return vendor ? (
    <Card title="Intel's counters">
      <p>{vendor.message}</p>
    </Card>
  ) : null;
}

function Graph({ design, snapshot, failed }: Props & { failed: boolean }): VNode | null {
  const ends = groupBy(snapshot.ends, ({ channel }) => withoutIndices(channel));
  const blocked = snapshot.kernels.flatMap(({ waitsOn }) =>
    failed && waitsOn ? withoutIndices(waitsOn.channel) : [],
  );
  return ends.size ? (
    <Card
      title="Items through the design"
      origin={design.origin}
      note={failed ? "A kernel waits on each red channel." : undefined}
    >
      <ChannelGraph
        kernels={design.kernels}
        channels={design.channels}
        remarkOn={({ name }) => ({
          lines: [true, false].map(
            (write) =>
              `${count(itemsOf(ends.get(name) ?? [], write))} ${write ? "written" : "read"}`,
          ),
          alert: blocked.includes(name),
        })}
      />
    </Card>
  ) : null;
}

function Channels({ design, snapshot }: Props): VNode {
  const mark = design.emulated ? " (emulator)" : "";
  const order = (end: EndProfile): string => `${end.channel} ${end.write ? 0 : 1}`;
  return (
    <Table
      title="Channels"
      origin={design.origin}
      note={`A stall is an attempt that found the channel empty, or full. ${design.method}`}
      rows={[...snapshot.ends].sort((a, b) =>
        order(a).localeCompare(order(b), "en", { numeric: true }),
      )}
      columns={({ text, code, number, bar }) => [
        code("Channel", (row) => row.channel),
        text("End", (row) => `${row.kernel} ${verbOf(row)}s`),
        place,
        bar("Items", (row) => row.items),
        number(`Stalls${mark}`, (row) => row.stalls),
        number(`Mean depth${mark}`, (row) => row.averageDepth),
        number(`Greatest${mark}`, (row) => row.greatestDepth),
        number("Declared", (row) => row.capacity),
      ]}
    />
  );
}

/** A table for each kernel, with a column for each replica. */
function Lines({ snapshot }: { snapshot: Snapshot }): VNode {
  const kernels = groupBy(snapshot.kernels, ({ name }) => withoutIndices(name));
  return (
    <>
      {[...kernels].map(([name, replicas]) => (
        <Table
          title={`Lines of ${name}`}
          origin="counted"
          limit={20}
          rows={(replicas[0]?.lines ?? []).map((line, index) => ({ ...line, index }))}
          columns={({ code, bar }) => [
            place,
            code("Source", textAt),
            ...replicas.map((replica) =>
              bar(replica.name, (row) => replica.lines[row.index]?.executions),
            ),
          ]}
        />
      ))}
    </>
  );
}

function Summary({ result, design, snapshot: last }: Props & { result: ProfileResult }): VNode {
  const [snapshot, show] = useState(last);
  const failed = result.findings.some(({ severity }) => severity === "error");
  const replicas = snapshot.kernels.filter(({ autorun }) => autorun);
  return (
    <>
      <Banner tone={failed ? "bad" : "info"} title={result.verdict.limit} origin={design.origin}>
        <Assumed assumed={result.assumed} />
      </Banner>
      <Findings findings={result.findings} />
      <Figures
        figures={[
          {
            label: "Snapshot",
            value: `${snapshot.number} of ${last.number}`,
            origin: "counted",
            detail: `after ${plural(snapshot.launches, "launch", "launches")}`,
          },
          snapshot.ends.length > 0 && {
            label: "Items read",
            value: count(itemsRead(snapshot)),
            origin: design.origin,
            detail: `from ${plural(groupBy(snapshot.ends, (end) => end.channel).size, "channel")}`,
          },
          {
            label: "Kernels",
            value: count(snapshot.kernels.length),
            origin: "counted",
            detail: `${count(replicas.length)} autorun`,
          },
          result.time.samplesNs.length > 0 && {
            ...timeFigure(result.time),
            label: design.emulated ? "Time on the emulator" : "Time",
          },
        ]}
      />
      <Graph design={design} snapshot={snapshot} failed={failed} />
      <Table
        title="Snapshots"
        origin={design.origin}
        half
        note="Counts run from the design's start."
        limit={10}
        rows={[...design.snapshots].reverse()}
        columns={({ text, number, bar }) => [
          text(
            "Snapshot",
            (row) => String(row.number),
            (row) =>
              row === snapshot ? (
                <b>{row.number}, shown</b>
              ) : (
                <button class="link" onClick={() => show(row)}>
                  Show {row.number}
                </button>
              ),
          ),
          number("At", (row) => row.elapsedNs, duration),
          text("Cause", (row) => row.cause),
          bar("Items read", itemsRead),
        ]}
      />
      <Table
        title="Kernels"
        half
        limit={10}
        rows={snapshot.kernels}
        columns={({ text, code }) => [
          code("Kernel", (row) => row.name),
          text("Started by", (row) => (row.autorun ? "autorun" : "the host")),
          text("State", activityOf),
          text(
            "Line",
            (row) => String((row.waitsOn ?? row).line),
            (row) => <Link to={row.waitsOn ?? row} />,
          ),
        ]}
      />
      <Channels design={design} snapshot={snapshot} />
      <Lines snapshot={snapshot} />
      {result.steps.length > 1 && <Steps result={result} />}
      <VendorCard vendor={design.vendor} />
      <Remarks title="Bear in mind" remarks={result.caveats} />
    </>
  );
}

function designSource(result: ProfileResult, { design, snapshot }: Props): Tab | false {
  const lines = byLine(
    snapshot.kernels.flatMap(({ name, lines }) => lines.map((line) => ({ ...line, name }))),
  );
  const ends = byLine(snapshot.ends);
  const runs = (at: Place): number => sum(lines(at).map(({ executions }) => executions));
  const busiest = greatest(result.lines.map(({ executions }) => executions));
  const total = (field: "items" | "stalls") => (at: Place) =>
    ends(at).length > 0 && compact(sum(ends(at).map((end) => end[field])));
  const where = design.emulated ? " on the emulator" : "";
  return sourceTab({
    findings: result.findings,
    stops: snapshot.ends.length ? snapshot.ends : [result.definition],
    heat: (at) => runs(at) / (busiest || 1),
    details: (at) => [
      lines(at)
        .map(({ name, executions }) => `${name}: ${plural(executions, "execution")}`)
        .join(" · ") || "Nothing is counted on this line.",
      ...ends(at).map(
        (end) =>
          `${end.kernel} ${verbOf(end)}s ${end.channel}: ${plural(end.items, "item")}, and ${plural(end.stalls, "stall")}${where}.`,
      ),
    ],
    gutters: [
      {
        title: "Runs",
        origin: "counted",
        help: "Executions, over all replicas, at the last snapshot",
        cell: (at) => lines(at).length > 0 && compact(runs(at)),
      },
      {
        title: "Items",
        origin: "counted",
        empty: !snapshot.ends.length,
        help: "Read from channels, or written to them",
        cell: total("items"),
      },
      {
        title: design.emulated ? "Emulator stalls" : "Stalls",
        origin: "counted",
        empty: !snapshot.ends.length,
        minor: true,
        help: design.method,
        cell: total("stalls"),
      },
    ],
  });
}

export function designTabs(result: ProfileResult, design: DesignProfile): (Tab | false)[] {
  const snapshot = design.snapshots.at(-1);
  if (!snapshot) return [];
  return [
    summaryTab(() => <Summary result={result} design={design} snapshot={snapshot} />),
    designSource(result, { design, snapshot }),
  ];
}
