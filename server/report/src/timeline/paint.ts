import type { Span, SpanName } from "protocol";
import { count } from "../format";
import { endOf, firstEndingAfter, rowHeight, rulerHeight, type Row, type View } from "./layout";

export interface Scene {
  rows: Row[];
  names: SpanName[];
  view: View;
  width: number;
  selected?: Span;
}

/** Enough digits that ticks `step` apart read differently. */
export function instant(ns: number, step: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(ns, step, 1)) / 3));
  const decimals = Math.max(0, power * 3 - Math.floor(Math.log10(step)));
  return `${(ns / 1000 ** power).toFixed(decimals)} ${["ns", "µs", "ms", "s"][power] ?? ""}`;
}

/** A canvas cannot read the theme's variables, so an element resolves them. */
function palette(canvas: HTMLCanvasElement): (name: string) => string {
  const known = new Map<string, string>();
  return (name) => {
    if (!known.has(name)) {
      canvas.style.color = `var(--${name})`;
      known.set(name, getComputedStyle(canvas).color);
    }
    return known.get(name) ?? "";
  };
}

export function paint(
  canvas: HTMLCanvasElement,
  { rows, names, view, width, selected }: Scene,
): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  const height = rulerHeight + rows.length * rowHeight;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  const colour = palette(canvas);
  const scale = width / (view.to - view.from);
  const xOf = (ns: number): number => (ns - view.from) * scale;

  const rough = 110 / scale;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(1, decade * ([1, 2, 5].find((factor) => decade * factor >= rough) ?? 10));
  for (let tick = Math.ceil(view.from / step) * step; tick <= view.to; tick += step) {
    context.fillStyle = colour("border");
    context.fillRect(Math.round(xOf(tick)), 6, 1, height);
    context.fillStyle = colour("muted");
    context.fillText(instant(tick, step), xOf(tick) + 5, rulerHeight / 2);
  }

  rows.forEach(({ spans, first }, index) => {
    const top = rulerHeight + index * rowHeight;
    context.fillStyle = colour("border");
    if (first) context.fillRect(0, top, width, 1);
    let painted = -1;
    for (let i = firstEndingAfter(spans, view.from); i < spans.length; i++) {
      const span = spans[i];
      if (!span || span.startNs > view.to) break;
      const left = Math.max(xOf(span.startNs), -2);
      const right = Math.min(xOf(endOf(span)), width + 2);
      const { name = "", activity = "other" } = names[span.name] ?? {};
      // Thousands of spans may share a pixel. One is enough, unless another failed.
      if (right < painted && activity !== "failed" && span !== selected) continue;
      const size = Math.max(right - left - (right - left > 4 ? 1 : 0), 1);
      painted = left + size;
      context.fillStyle = colour(`activity-${activity}`);
      context.globalAlpha =
        span.busyNs === undefined
          ? 1
          : 0.55 + 0.45 * Math.min(span.busyNs / (span.durationNs || 1), 1);
      context.fillRect(left, top + 4, size, rowHeight - 7);
      context.globalAlpha = 1;
      if (size > 30) {
        const label =
          span.count && span.count > 1
            ? `${count(span.count)} × ${name} and others`
            : span.running
              ? `${name} (running)`
              : name;
        const letters = Math.floor((size - 8) / 6.2);
        context.fillStyle = colour("on-activity");
        context.fillText(
          label.length > letters ? `${label.slice(0, letters - 1)}…` : label,
          Math.max(left, 0) + 4,
          top + rowHeight / 2 + 1,
          size - 8,
        );
      }
      if (span === selected) {
        context.strokeStyle = colour("text");
        context.lineWidth = 2;
        context.strokeRect(left, top + 3, size, rowHeight - 5);
      }
    }
  });
}
