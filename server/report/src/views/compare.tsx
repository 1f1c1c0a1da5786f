import { gridX, text as label, tickX } from "@observablehq/plot";
import type { VNode } from "preact";
import type { CompareResult, ComparedSide, CountChange, Difference } from "protocol";
import { textAt } from "../data";
import { baseName, change, duration, durationTick, plural, times } from "../format";
import { Banner, Figures, type Figure } from "../parts/blocks";
import { Chart, axis, ordinaryRange, xAxis } from "../parts/chart";
import { Findings } from "../parts/findings";
import { Link } from "../parts/link";
import type { Page } from "../parts/shell";
import { Table, type Column, type ColumnKinds } from "../parts/table";
import { summaryTab } from "./basic";
import { interval } from "./tune";

const differenceColumns = ({ text }: ColumnKinds<Difference>): Column<Difference>[] => [
  text("What", (row) => row.what),
  text("Before", (row) => row.before),
  text("After", (row) => row.after),
];

const countColumns = <Row extends CountChange>({
  text,
  number,
}: ColumnKinds<Row>): Column<Row>[] => [
  text("Count", (row) =>
    row.what.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(".", ", "),
  ),
  number("Before", (row) => row.before),
  number("After", (row) => row.after),
  number("Change", (row) => (row.before ? row.after / row.before - 1 : undefined), change),
];

function Samples({ before, after, basis }: CompareResult): VNode {
  const sides = Object.entries({ before, after }).map(([side, { samplesNs, medianNs = 0 }]) => ({
    side,
    samplesNs,
    medianNs,
  }));
  const samples = sides.flatMap(({ side, samplesNs }) => samplesNs.map((ns) => ({ side, ns })));
  const ends = sides.flatMap(({ samplesNs, medianNs }) => ordinaryRange(samplesNs, medianNs));
  const domain = [Math.min(...ends) * 0.98, Math.max(...ends) * 1.02] as const;
  const chart = (
    <Chart
      label="Each launch's time, before and after"
      options={() => ({
        height: 170,
        marginTop: 8,
        x: {
          ...xAxis,
          label: "time per launch (the slowest few may be off the scale)",
          tickFormat: durationTick,
          domain,
        },
        y: { ...axis, label: null, domain: ["before", "after"], padding: 0.45 },
        marks: [
          gridX({ tickSpacing: 90 }),
          tickX(
            samples.filter(({ ns }) => ns <= domain[1]),
            { x: "ns", y: "side", stroke: "var(--series-1)", strokeOpacity: 0.7 },
          ),
          tickX(sides, {
            x: "medianNs",
            y: "side",
            stroke: "var(--heat)",
            strokeWidth: 3,
            inset: -3,
          }),
          label(sides, {
            x: "medianNs",
            y: "side",
            text: ({ medianNs }: ComparedSide) => duration(medianNs ?? 0),
            dy: -24,
            fill: "var(--heat-text)",
          }),
        ],
      })}
    />
  );
  return (
    <Table
      title="Launches"
      origin="measured"
      note={basis}
      rows={samples}
      columns={({ text, number }) => [
        text("Side", (row) => row.side),
        number("Time", (row) => row.ns, duration),
      ]}
      chart={chart}
    />
  );
}

function sideFigure(
  name: string,
  { medianNs, samplesNs }: ComparedSide,
  origin: Figure["origin"],
): Figure | false {
  return (
    medianNs !== undefined && {
      label: name,
      value: duration(medianNs),
      origin,
      detail: `median of ${plural(samplesNs.length, "launch", "launches")}`,
    }
  );
}

function Summary({ result }: { result: CompareResult }): VNode {
  const { speedUp, outputs, origin } = result;
  const tones = { faster: "good", slower: "bad", indistinct: "info" } as const;
  const lines = result.lines.flatMap(({ counts, ...where }) =>
    counts.map((counted) => ({ ...where, ...counted })),
  );
  return (
    <>
      <Banner
        tone={
          outputs.length && result.change !== "slower"
            ? "warn"
            : tones[result.change ?? "indistinct"]
        }
        origin={speedUp && origin}
        title={result.summary}
      >
        {outputs.length > 0 && <p class="outcome warn">The outputs changed.</p>}
        {result.warnings.map((warning) => (
          <p class="outcome warn">{warning}</p>
        ))}
      </Banner>
      {speedUp && (
        <>
          <Figures
            figures={[
              sideFigure("Before", result.before, origin),
              sideFigure("After", result.after, origin),
              {
                label: "Speed-up",
                value: times(speedUp.ratio),
                origin,
                detail: interval(speedUp),
              },
            ]}
          />
          <Samples {...result} />
        </>
      )}
      <Findings findings={result.findings} />
      <Table title="Changed outputs" rows={outputs} columns={differenceColumns} />
      <Table title="Changed settings" rows={result.settings} columns={differenceColumns} />
      <Findings title="New findings" findings={result.newFindings} />
      <Table
        title="Fixed findings"
        rows={result.fixedFindings}
        columns={({ text }) => [
          text("Rule", (row) => row.rule),
          text("Was at", (row) => `${baseName(row.file)}:${row.line}`),
          text("Message", (row) => row.message),
        ]}
      />
      <Table title="Changed totals" origin="counted" rows={result.totals} columns={countColumns} />
      <Table
        title="Changed lines"
        origin="counted"
        rows={lines}
        columns={(kinds) => [
          kinds.text(
            "Line",
            (row) => `${row.file}:${row.line ?? row.lineBefore ?? ""}`,
            ({ file, line, lineBefore }) =>
              line ? <Link to={{ file, line }} /> : `was line ${lineBefore ?? ""}`,
          ),
          kinds.code("Source", ({ file, line }) => (line ? textAt({ file, line }) : "")),
          ...countColumns(kinds),
        ]}
      />
    </>
  );
}

export function comparePage(result: CompareResult): Page {
  const { before, after } = result;
  return {
    kind: "Compare",
    title: after.kernel ?? baseName(after.name),
    facts: [
      `${baseName(before.name)} → ${baseName(after.name)}`,
      ...new Set([before.device?.name, after.device?.name]),
    ],
    tabs: [summaryTab(() => <Summary result={result} />)],
  };
}
