import {
  barX,
  binX,
  gridX,
  gridY,
  plot,
  rectY,
  ruleX,
  ruleY,
  text,
  type PlotOptions,
} from "@observablehq/plot";
import type { RefObject, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Bin } from "protocol";
import { compact, compactTick, durationTick, greatest } from "../format";

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = (): void => setWidth(element.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (element.current) observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return width;
}

export function Chart({
  label,
  options,
}: {
  label: string;
  options: (width: number) => PlotOptions;
}): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const width = useWidth(frame);
  useLayoutEffect(() => {
    if (!width) return;
    const margins = { marginLeft: 48, marginRight: 24, marginTop: 26, marginBottom: 38 };
    frame.current?.replaceChildren(
      plot({ width, height: 220, ...margins, ariaLabel: label, ...options(width) }),
    );
  }, [width, options]);
  return <div class="chart" ref={frame} />;
}

export const axis = { labelArrow: "none", tickSize: 0, tickPadding: 7 } as const;
export const xAxis = { ...axis, labelAnchor: "center", tickSpacing: 90 } as const;
export const yAxis = { ...axis, tickSpacing: 40, nice: true } as const;

interface HistogramProps {
  bins: Bin[];
  x: string;
  y: string;
  /** Bins that touch read as a curve over time; bins apart, as separate amounts. */
  continuous?: boolean;
}

export function Histogram({ bins, x, y, continuous }: HistogramProps): VNode {
  // A bin that holds one whole number is drawn over that number.
  const single =
    !continuous && bins.every(({ from, to }) => Number.isInteger(from) && to - from <= 1);
  const shift = single ? 0.5 : 0;
  const title = ({ from, to, value }: Bin): string =>
    `${x}: ${compactTick(from)}${single ? "" : ` to ${compactTick(to)}`}\n${y}: ${compact(value)}`;
  const tickFormat = (value: number): string =>
    single && !Number.isInteger(value) ? "" : compactTick(value);
  return (
    <Chart
      label={`${y} by ${x}`}
      options={() => ({
        x: { ...xAxis, label: x, tickFormat },
        y: { ...yAxis, label: y, tickFormat: compactTick },
        marks: [
          gridY({ tickSpacing: 40 }),
          rectY(bins, {
            x1: (bin: Bin) => bin.from - shift,
            x2: (bin: Bin) => (bin.to > bin.from ? bin.to : bin.from + 1) - shift,
            y: "value",
            fill: "var(--series-1)",
            insetLeft: continuous ? -0.3 : 0.5,
            insetRight: continuous ? -0.3 : 0.5,
            title,
            tip: true,
          }),
          ruleY([0], { strokeOpacity: 0.4 }),
        ],
      })}
    />
  );
}

/** From the least sample to the greatest that is no straggler, which would squeeze the rest. */
export function ordinaryRange(samples: number[], median: number): [number, number] {
  const ordered = [...samples].sort((a, b) => a - b);
  const at = (fraction: number): number =>
    ordered[Math.floor((ordered.length - 1) * fraction)] ?? median;
  return [at(0), Math.min(at(1), Math.max(at(0.75) + 6 * (at(0.75) - at(0.25)), median * 1.1))];
}

export function Distribution({ samples, median }: { samples: number[]; median: number }): VNode {
  const [start, end] = ordinaryRange(samples, median);
  const beyond = samples.filter((sample) => sample > end).length;
  const pad = Math.max((end - start) * 0.05, median * 0.01, 1);
  const domain: [number, number] = [Math.max(start - pad, 0), end + pad];
  const label = beyond
    ? `time per launch (the last bar includes ${beyond} slower)`
    : "time per launch";
  return (
    <Chart
      label="Launches by their time"
      options={() => ({
        height: 190,
        x: { ...xAxis, label, tickFormat: durationTick, domain },
        y: {
          ...yAxis,
          label: "launches",
          tickFormat: (n: number) => (Number.isInteger(n) ? compact(n) : ""),
        },
        marks: [
          gridY({ tickSpacing: 40 }),
          rectY(samples, {
            ...binX(
              { y: "count" },
              {
                x: (ns: number) => Math.min(ns, end),
                thresholds: Math.min(50, 8 + samples.length / 3),
                domain,
              },
            ),
            fill: "var(--series-1)",
          }),
          ruleY([0], { strokeOpacity: 0.4 }),
          ruleX([median], { stroke: "var(--heat)", strokeWidth: 2 }),
          text([median], {
            x: Number,
            text: () => "median",
            frameAnchor: "top",
            dy: -12,
            fill: "var(--heat-text)",
          }),
        ],
      })}
    />
  );
}

export interface Amount {
  name: string;
  value: number;
}

/** One labelled bar for each amount, in the order given. */
export function Bars({
  amounts,
  label,
  format = compact,
}: {
  amounts: Amount[];
  label: string;
  format?: (value: number) => string;
}): VNode {
  return (
    <Chart
      label={label}
      options={(width) => {
        const letters = Math.min(
          greatest(amounts.map(({ name }) => name.length)),
          Math.floor(width / 15),
        );
        const name = (i: number): string => {
          const whole = amounts[i]?.name ?? "";
          return whole.length > letters ? `${whole.slice(0, letters - 1)}…` : whole;
        };
        const y = amounts.map((_, i) => i);
        return {
          height: 44 + amounts.length * 24,
          marginTop: 4,
          marginLeft: 14 + letters * 6.4,
          marginRight: 64,
          x: {
            ...xAxis,
            label,
            tickFormat: format,
            domain: [0, greatest(amounts.map(({ value }) => value)) || 1],
          },
          y: { ...axis, type: "band", label: null, tickFormat: name, padding: 0.28 },
          marks: [
            gridX({ tickSpacing: 90 }),
            barX(amounts, { x: "value", y, fill: "var(--series-1)", rx: 2, title: "name" }),
            text(amounts, {
              x: "value",
              y,
              text: ({ value }: Amount) => format(value),
              textAnchor: "start",
              dx: 6,
            }),
          ],
        };
      }}
    />
  );
}
