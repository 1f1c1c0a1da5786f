import type { Lane, Span, Timeline } from "protocol";

/** The stretch of time in sight. */
export interface View {
  from: number;
  to: number;
}

/** Spans that do not overlap, by start, so that a search finds those in sight. */
export interface Row {
  lane: Lane;
  /** Whether it is the lane's top row, which carries the name. */
  first: boolean;
  spans: Span[];
}

export const rulerHeight = 28;
export const rowHeight = 32;
const maxRowsPerLane = 8;

export const endOf = (span: Span): number => span.startNs + span.durationNs;

export function rowsOf(timeline: Timeline): Row[] {
  return timeline.lanes.flatMap((lane) => {
    const rows: Span[][] = [[]];
    const freeAt = (spans: Span[]): number => {
      const last = spans.at(-1);
      return last ? endOf(last) : 0;
    };
    for (const span of lane.spans) {
      const free = rows.find((spans) => freeAt(spans) <= span.startNs);
      if (free) free.push(span);
      else if (rows.length < maxRowsPerLane) rows.push([span]);
      else rows.reduce((a, b) => (freeAt(a) <= freeAt(b) ? a : b)).push(span);
    }
    return rows.map((spans, i) => ({ lane, first: i === 0, spans }));
  });
}

/** The index of the first span that ends at or after `ns`, or the length if none does. */
export function firstEndingAfter(spans: Span[], ns: number): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const span = spans[middle];
    if (span && endOf(span) < ns) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Keeps the view inside the whole, and no narrower than a clock can tell. */
export function clamped({ from, to }: View, whole: View): View {
  const width = Math.min(Math.max(to - from, 100), whole.to - whole.from);
  const start = Math.min(Math.max(from, whole.from), whole.to - width);
  return { from: start, to: start + width };
}

export const zoomed = ({ from, to }: View, factor: number, around = (from + to) / 2): View => ({
  from: around - (around - from) * factor,
  to: around + (to - around) * factor,
});

export const shifted = ({ from, to }: View, ns: number): View => ({ from: from + ns, to: to + ns });
