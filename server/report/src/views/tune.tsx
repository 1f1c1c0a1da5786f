import { cell, text as label } from "@observablehq/plot";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SpeedUp, TuneResult, Variant } from "protocol";
import { count, duration, groupBy, plural, sizes, times } from "../format";
import { Banner, Card, Figures, Remarks } from "../parts/blocks";
import { Bars, Chart, axis } from "../parts/chart";
import { Findings } from "../parts/findings";
import type { Page } from "../parts/shell";
import { Table } from "../parts/table";
import { summaryTab } from "./basic";
import { Assumed, launchHeading, launchTab } from "./launch";

export const interval = ({ low, high }: SpeedUp): string =>
  `${times(low)} to ${times(high)}, at 99%`;

const nameOf = ({ defines, local }: Variant): string =>
  [
    ...Object.entries(defines).map(([name, value]) => `${name}=${String(value)}`),
    local.length ? `local ${sizes(local)}` : "the driver's local size",
  ].join(", ");

const timeOf = ({ status, medianNs }: Variant): number | undefined =>
  status === "measured" ? medianNs : undefined;

/** Over two axes, each cell has the fastest variant that the other axes offer. */
function Landscape({ result: { axes, variants, best } }: { result: TuneResult }): VNode | null {
  const varied = axes.flatMap(({ values }, i) => (values.length > 1 ? i : []));
  const [chosen, choose] = useState(varied.slice(0, 2));
  const [across, down] = chosen;
  if (across === undefined) return null;
  const at = (variant: Variant, index?: number): number =>
    index === undefined ? 0 : (variant.position[index] ?? 0);
  // The variants come fastest first.
  const placed = variants.filter(({ position }) => position.length);
  const cells = [
    ...groupBy(placed, (variant) => `${at(variant, across)} ${at(variant, down)}`).values(),
  ].flatMap((group) => group.slice(0, 1));
  const indices = (index = -1): number[] => axes[index]?.values.map((_, i) => i) ?? [0];
  const grid = indices(across).flatMap((x) => indices(down).map((y) => [x, y]));
  const speed = (variant: Variant): number => best.medianNs / (timeOf(variant) ?? Infinity);
  const scale = (index?: number): object => {
    const { name = null, values = [""] } = axes[index ?? -1] ?? {};
    return {
      ...axis,
      type: "band",
      padding: 0.06,
      label: name,
      domain: indices(index),
      tickFormat: (i: number) => values[i],
    };
  };
  const position = {
    x: (variant: Variant) => at(variant, across),
    y: (variant: Variant) => at(variant, down),
  };
  const chooser = (slot: number): VNode => (
    <select
      aria-label={slot ? "Down" : "Across"}
      value={chosen[slot]}
      onChange={({ currentTarget: { value } }) =>
        choose(
          chosen.map((old, i) =>
            i === slot ? Number(value) : old === Number(value) ? (chosen[slot] ?? 0) : old,
          ),
        )
      }
    >
      {varied.map((i) => (
        <option value={i}>{axes[i]?.name}</option>
      ))}
    </select>
  );
  return (
    <Card
      title="Landscape"
      origin="measured"
      actions={
        varied.length > 2 && (
          <>
            {chooser(0)} × {chooser(1)}
          </>
        )
      }
      note={`Stronger colour is faster, and the best is outlined.${varied.length > 2 ? " Each cell has the fastest over the other axes." : ""} An empty cell was ruled out or not tried.${cells.some((variant) => speed(variant) > 1.05) ? " A cell that reads less than the best was timed under another load; the finalists were timed in turns." : ""}`}
    >
      <Chart
        label="Time by swept values"
        options={(width) => {
          const roomy = (width - 80) / (axes[across]?.values.length ?? 1) > 50;
          return {
            height: 48 + 32 * (axes[down ?? -1]?.values.length ?? 1),
            marginTop: 4,
            marginRight: 4,
            marginLeft: down === undefined ? 4 : 56,
            x: scale(across),
            y: scale(down),
            opacity: { type: "identity" },
            marks: [
              cell(grid, { x: "0", y: "1", rx: 3, fill: "var(--inset)" }),
              cell(cells, {
                ...position,
                rx: 3,
                fill: (variant: Variant) => (timeOf(variant) ? "var(--landscape)" : "var(--bad)"),
                fillOpacity: (variant: Variant) => 0.1 + 0.9 * Math.min(speed(variant), 1) ** 2,
                title: (variant: Variant) =>
                  `${nameOf(variant)}\n${timeOf(variant) ? duration(variant.medianNs) : (variant.reason ?? variant.status)}`,
                tip: true,
              }),
              cell(best.position.length ? [best] : [], {
                ...position,
                rx: 3,
                fill: "none",
                stroke: "var(--text)",
                strokeWidth: 2,
              }),
              label(cells, {
                ...position,
                fill: "var(--text)",
                text: (variant: Variant) =>
                  timeOf(variant)
                    ? roomy
                      ? duration(variant.medianNs)
                      : ""
                    : roomy
                      ? variant.status
                      : "✗",
              }),
            ],
          };
        }}
      />
    </Card>
  );
}

const endings = {
  exhausted: "every variant was tried",
  converged: "nothing left was likely to win",
  budget: "the time ran out",
};

function Summary({ result }: { result: TuneResult }): VNode {
  const { best, reference, speedUp, variants, origin } = result;
  const ties = variants.filter((variant) => variant.tied && nameOf(variant) !== nameOf(reference));
  const measured = variants.filter(timeOf);
  return (
    <>
      <Banner tone="good" origin={origin} title={`Fastest: ${nameOf(best)}`}>
        <p>
          {speedUp.low > 1 ? `${times(speedUp.ratio)} as fast as` : "Not measurably faster than"}{" "}
          the reference: {nameOf(reference)}.
        </p>
        {ties.length > 0 && <p>It ties with {ties.map(nameOf).join("; ")}.</p>}
        {result.written && <p>Written to {result.written}.</p>}
        <Assumed assumed={result.assumed} />
      </Banner>
      <Figures
        figures={[
          {
            label: "Best time",
            value: duration(best.medianNs),
            origin,
            detail: `reference ${duration(reference.medianNs)}`,
          },
          { label: "Speed-up", value: times(speedUp.ratio), origin, detail: interval(speedUp) },
          {
            label: "Variants tried",
            value: count(variants.length),
            origin: "counted",
            detail: `${count(result.untried)} untried, ${count(result.excluded)} ruled out`,
          },
          {
            label: "Search",
            value: duration(result.elapsedNs),
            origin: "measured",
            detail: endings[result.end],
          },
        ]}
      />
      <Findings findings={result.findings} />
      <Landscape result={result} />
      <Table
        title={`The fastest of ${plural(measured.length, "variant")}`}
        origin={origin}
        rows={measured}
        columns={({ text, code, number, bar }) => [
          code("Variant", nameOf),
          bar("Time", timeOf, duration),
          number("Against the best", (row) => row.medianNs / best.medianNs, times),
          number("Launches", (row) => row.launches),
          text("Standing", (row) => (row.tied ? "tied" : row.finalist ? "finalist" : "")),
        ]}
        chart={
          <Bars
            label="time"
            format={duration}
            amounts={measured
              .slice(0, 10)
              .map((variant) => ({ name: nameOf(variant), value: variant.medianNs }))}
          />
        }
      />
      <Table
        title="Variants that could not win"
        limit={10}
        rows={variants.filter(({ status }) => status !== "measured")}
        columns={({ text, code }) => [
          code("Variant", nameOf),
          text("Status", (row) => row.status),
          text("Why", (row) => row.reason ?? ""),
        ]}
      />
      <Remarks title="Bear in mind" remarks={result.caveats} />
    </>
  );
}

export function tunePage(result: TuneResult): Page {
  return {
    kind: "Tune",
    ...launchHeading(result),
    tabs: [summaryTab(() => <Summary result={result} />), launchTab(result)],
  };
}
