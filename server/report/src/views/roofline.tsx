import { dot, gridX, gridY, line, ruleX, text } from "@observablehq/plot";
import type { VNode } from "preact";
import type { PeaksResult, Roofline } from "protocol";
import { compact, percent, rate } from "../format";
import { Card, Figures } from "../parts/blocks";
import { Chart, axis, xAxis } from "../parts/chart";
import type { Page } from "../parts/shell";
import { summaryTab } from "./basic";

/** The powers of ten that reach past both values. */
function decades(low: number, high: number): number[] {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  return Array.from({ length: last - first + 1 }, (_, i) => 10 ** (first + i));
}

export function RooflineCard({ roofline }: { roofline: Roofline }): VNode {
  const { peaks, peakOperationsPerSecond: peak, operationsPerSecond: reached } = roofline;
  const unit = roofline.floatingPoint ? "FLOP" : "op";
  const ridge = peak / peaks.bytesPerSecond;
  // With no bytes the intensity is infinite, which is drawn far along the flat roof.
  const intensity = roofline.intensity ?? ridge * 30;
  const roof = (x: number): number => Math.min(peak, x * peaks.bytesPerSecond);
  function chart(): VNode {
    const xs = decades(Math.min(intensity, ridge / 3) / 3, Math.max(intensity, ridge) * 3);
    const [left = 1, right = 1] = [xs[0], xs.at(-1)];
    const ys = decades(Math.min(reached / 3, roof(left)), Math.max(reached, peak) * 1.5);
    const slope = Math.sqrt(left * ridge);
    return (
      <Chart
        label="The kernel under the device's roofline"
        options={() => ({
          height: 260,
          x: {
            ...xAxis,
            type: "log",
            label: `${unit}s per requested byte`,
            domain: [left, right],
            ticks: xs,
            tickFormat: compact,
          },
          y: {
            ...axis,
            type: "log",
            label: `${unit}/s`,
            domain: [ys[0], ys.at(-1)],
            ticks: ys,
            tickFormat: compact,
          },
          marks: [
            gridX(xs),
            gridY(ys),
            line(
              [left, ridge, right].map((x) => [x, roof(x)]),
              { stroke: "var(--series-1)", strokeWidth: 2.5 },
            ),
            text([[right, peak]], {
              text: () => `peak ${rate(peak, unit)}`,
              textAnchor: "end",
              dy: -10,
              fill: "var(--accent)",
            }),
            text([[slope, roof(slope)]], {
              text: () => rate(peaks.bytesPerSecond, "B"),
              textAnchor: "end",
              dx: -6,
              dy: -8,
              fill: "var(--accent)",
            }),
            ruleX([intensity], {
              y1: reached,
              y2: roof(intensity),
              stroke: "var(--heat)",
              strokeDasharray: "3 3",
            }),
            dot([[intensity, reached]], { r: 5.5, fill: "var(--heat)" }),
            text([[intensity, reached]], {
              text: () => `${rate(reached, unit)}\n${percent(roofline.fraction)} of the roof`,
              textAnchor: "start",
              dx: 10,
              dy: 6,
              lineHeight: 1.2,
              fill: "var(--heat-text)",
              stroke: "var(--surface)",
            }),
          ],
        })}
      />
    );
  }
  return (
    <Card title="Roofline" origin={roofline.origin} note={roofline.caveat}>
      <p>{roofline.summary}</p>
      {reached > 0 && ridge > 0 && Number.isFinite(ridge) && chart()}
    </Card>
  );
}

export function peaksPage({ device, peaks }: PeaksResult): Page {
  const { origin } = peaks;
  const figures = [
    {
      label: "Bandwidth",
      value: rate(peaks.bytesPerSecond, "B"),
      origin,
      detail: "reading global memory",
    },
    {
      label: "Floating-point",
      value: rate(peaks.floatOperationsPerSecond, "FLOP"),
      origin,
      detail: "in 32 bits",
    },
    {
      label: "Integer",
      value: rate(peaks.integerOperationsPerSecond, "op"),
      origin,
      detail: "in 32 bits",
    },
  ];
  return {
    kind: "Peaks",
    title: device.name,
    facts: [device.platform],
    tabs: [summaryTab(() => <Figures figures={figures} />)],
  };
}
