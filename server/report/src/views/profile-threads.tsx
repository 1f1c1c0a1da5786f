// How the launch spread over the device, and over time.

import { barY, gridY, ruleY } from "@observablehq/plot";
import type { VNode } from "preact";
import type {
  Bin,
  ExecutionUnitsView,
  ProfileResult,
  TicksPerThreadView,
  UnitLoad,
} from "protocol";
import { capitalized, compact, percent, plural } from "../format";
import { Bars, Chart, Histogram, axis, yAxis } from "../parts/chart";
import { Table, place } from "../parts/table";

const nothing = "This launch gave no samples for it.";

function ExecutionUnits({ view }: { view: ExecutionUnitsView }): VNode {
  const { units, span } = view;
  const busy = (load: UnitLoad): number => load.busy / (span || 1);
  const chart = (
    <Chart
      label="Busy time of each compute unit"
      options={(width) => {
        const every = Math.ceil(units.length / (width / 40));
        const inset = Math.max(0, (width - 72 - units.length * 90) / 2);
        return {
          x: {
            ...axis,
            type: "band",
            label: "compute unit",
            inset,
            padding: 0.15,
            round: false,
            ticks: units.filter((_, i) => i % every === 0).map(({ unit }) => unit),
          },
          y: {
            ...yAxis,
            label: "busy",
            tickFormat: percent,
            domain: [0, Math.max(1, ...units.map(busy))],
          },
          marks: [
            gridY({ tickSpacing: 40 }),
            barY(units, {
              x: "unit",
              y: busy,
              fill: "var(--series-1)",
              tip: true,
              title: (load: UnitLoad) =>
                `unit ${load.unit}: ${percent(busy(load))} busy\n${plural(load.groups, "work-group")}`,
            }),
            ruleY([0], { strokeOpacity: 0.4 }),
          ],
        };
      }}
    />
  );
  return (
    <Table
      title="Execution Units"
      origin={view.origin}
      note={view.method}
      empty={nothing}
      half
      rows={units}
      columns={({ number, bar }) => [
        number("Unit", (row) => row.unit),
        number("Work-groups", (row) => row.groups),
        bar(`Busy ${view.unit}`, (row) => row.busy),
        number("Share", busy, percent),
      ]}
      chart={chart}
    />
  );
}

interface BinnedProps {
  title: string;
  view: Pick<TicksPerThreadView, "origin" | "method">;
  bins: Bin[];
  x: string;
  y: string;
  continuous?: boolean;
}

function Binned({ title, view, ...histogram }: BinnedProps): VNode {
  const { bins, x, y } = histogram;
  return (
    <Table
      title={title}
      origin={view.origin}
      note={view.method}
      empty={nothing}
      half
      rows={bins}
      columns={({ number, bar }) => [
        number(`${capitalized(x)}, from`, (row) => row.from),
        number("To", (row) => row.to),
        bar(capitalized(y), (row) => row.value),
      ]}
      chart={<Histogram {...histogram} />}
    />
  );
}

export function Threads({ result }: { result: ProfileResult }): VNode {
  const { ticksPerThread: ticks, threadsPerTime: threads, latency } = result;
  const sites = [...latency.sites].sort((a, b) => b.mean - a.mean);
  const slowest = sites
    .slice(0, 12)
    .map(({ line, text, mean }) => ({ name: `line ${line}: ${text}`, value: mean }));
  return (
    <>
      <ExecutionUnits view={result.executionUnits} />
      <Binned
        title="Threads per Time"
        view={threads}
        bins={threads.active}
        x={`time in ${threads.unit}`}
        y="active threads"
        continuous
      />
      <Binned
        title="Ticks per Thread"
        view={ticks}
        bins={ticks.timeAtThreads}
        x="active threads"
        y={ticks.unit}
      />
      <Binned
        title="Thread durations"
        view={ticks}
        bins={ticks.durations}
        x={`duration in ${ticks.unit}`}
        y="threads"
      />
      <Table
        title="Latency"
        origin={latency.origin}
        note={latency.method}
        empty="This launch has no memory access or barrier to time."
        rows={sites}
        columns={({ code, number, bar }) => [
          place,
          code("Access or barrier", (row) => row.text),
          bar(`Mean ${latency.unit}`, (row) => row.mean, compact),
          number("Samples", (row) => row.samples),
        ]}
        chart={<Bars amounts={slowest} label={`mean ${latency.unit}`} />}
      />
    </>
  );
}
