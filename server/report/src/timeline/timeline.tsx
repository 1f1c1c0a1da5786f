import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Span, SpanName, Timeline } from "protocol";
import { count, duration } from "../format";
import { useTheme } from "../host";
import { useWidth } from "../parts/chart";
import {
  clamped,
  endOf,
  firstEndingAfter,
  rowHeight,
  rowsOf,
  rulerHeight,
  shifted,
  zoomed,
  type View,
} from "./layout";
import { instant, paint } from "./paint";

interface Choice {
  span: Span;
  label?: SpanName;
  row: number;
}

export function CaptureButton({
  kernel,
  index,
  children,
}: {
  kernel: string;
  index: number;
  children: string;
}): VNode {
  return window.clscopeCapture ? (
    <button
      class="link"
      title="Runs the application again, and saves this launch as a run file"
      onClick={() => window.clscopeCapture?.(kernel, index)}
    >
      {children}
    </button>
  ) : (
    <code>
      --capture {kernel}:{index}
    </code>
  );
}

function Description({ span, label }: Choice): VNode {
  const merged = (span.count ?? 1) > 1;
  const facts = [
    `${duration(span.durationNs)}${span.running ? " so far: still running" : ""}`,
    `starts at ${instant(span.startNs, Math.max(span.durationNs / 100, 1))}`,
    span.busyNs !== undefined && `busy for ${duration(span.busyNs)}`,
    span.enqueuedNs !== undefined &&
      `waited ${duration(span.startNs - span.enqueuedNs)} in the queue`,
    span.detail,
  ];
  return (
    <>
      <h2>
        {merged
          ? `${count(span.count ?? 0)} short spans, the longest ${label?.name ?? ""}`
          : label?.name}
      </h2>
      <ul>
        <li>{facts.filter(Boolean).join(" · ")}</li>
        {label && span.launchIndex !== undefined && (
          <li>
            <CaptureButton kernel={label.name} index={span.launchIndex}>
              Open this launch as a run file
            </CaptureButton>
          </li>
        )}
      </ul>
    </>
  );
}

/** The whole trace comes coarse. Where an IDE can, it fetches the stretch in sight in detail. */
function useDetail(whole: Timeline, view: View, width: number): Timeline {
  const [detail, setDetail] = useState<Timeline>();
  const timeline = detail && detail.fromNs <= view.from && view.to <= detail.toNs ? detail : whole;
  useEffect(() => {
    window.clscopeShowTimeline = setDetail;
    const size = view.to - view.from;
    if (timeline.resolutionNs <= size / width || size * 2 > timeline.toNs - timeline.fromNs) return;
    const ask = (): void =>
      window.clscopeTimeline?.(
        Math.max(0, Math.floor(view.from - size / 3)),
        Math.ceil(view.to + size / 3),
      );
    const timer = setTimeout(ask, 120);
    return () => clearTimeout(timer);
  }, [view, width]);
  return timeline;
}

export function TimelineView({ whole }: { whole: Timeline }): VNode {
  const all = useMemo(
    () => ({ from: whole.fromNs, to: Math.max(whole.toNs, whole.fromNs + 1) }),
    [whole],
  );
  const [view, setView] = useState<View>(all);
  const [chosen, choose] = useState<Choice>();
  const [hovered, hover] = useState<Choice>();
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const dragged = useRef(0);
  const width = useWidth(frame);
  const timeline = useDetail(whole, view, width);
  const rows = useMemo(() => rowsOf(timeline), [timeline]);
  const theme = useTheme();
  const perPixel = (view.to - view.from) / width;

  useLayoutEffect(() => {
    const frameId = requestAnimationFrame(() => {
      if (canvas.current && width)
        paint(canvas.current, { rows, names: timeline.names, view, width, selected: chosen?.span });
    });
    return () => cancelAnimationFrame(frameId);
  }, [rows, view, width, chosen, theme]);

  const move = (change: (old: View) => View): void => setView((old) => clamped(change(old), all));
  const choice = (row: number, span?: Span): Choice | undefined =>
    span && { span, row, label: timeline.names[span.name] };
  const fit = ({ span }: Choice): void =>
    move(() => zoomed({ from: span.startNs, to: endOf(span) }, 1.5));

  function under({ offsetX, offsetY }: MouseEvent): Choice | undefined {
    const row = Math.floor((offsetY - rulerHeight) / rowHeight);
    const spans = rows[row]?.spans ?? [];
    const ns = view.from + offsetX * perPixel;
    const near = [0, 3 * perPixel].map(
      (slack) => [spans[firstEndingAfter(spans, ns - slack)], slack] as const,
    );
    return choice(row, near.find(([span, slack]) => span && span.startNs <= ns + slack)?.[0]);
  }

  function step(spanStep: number, rowStep: number): void {
    const row = Math.max(0, Math.min(rows.length - 1, (chosen?.row ?? 0) + rowStep));
    const spans = rows[row]?.spans ?? [];
    const known = chosen ? spans.indexOf(chosen.span) : -1;
    const index =
      known >= 0 ? known + spanStep : firstEndingAfter(spans, chosen?.span.startNs ?? view.from);
    const next = choice(row, spans[Math.max(0, Math.min(spans.length - 1, index))]);
    if (!next) return;
    choose(next);
    hover(undefined);
    if (endOf(next.span) < view.from || next.span.startNs > view.to)
      move((old) => shifted(old, next.span.startNs - (old.from + old.to) / 2));
  }

  const zoomIn = (): void => move((old) => zoomed(old, 0.5));
  const zoomOut = (): void => move((old) => zoomed(old, 2));
  const keys: Partial<Record<string, () => void>> = {
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    "0": () => setView(all),
    ArrowLeft: () => move((old) => shifted(old, (old.from - old.to) / 5)),
    ArrowRight: () => move((old) => shifted(old, (old.to - old.from) / 5)),
    ArrowUp: () => step(0, -1),
    ArrowDown: () => step(0, 1),
    n: () => step(1, 0),
    p: () => step(-1, 0),
    Enter: () => chosen && fit(chosen),
  };
  const share = (ns: number): string => `${(100 * ns) / (all.to - all.from)}%`;
  const described = hovered ?? chosen;
  const activities = [...new Set(whole.names.map(({ activity }) => activity))];
  return (
    <>
      <div class="toolbar">
        <button class="quiet" onClick={zoomIn}>
          Zoom in <kbd>+</kbd>
        </button>
        <button class="quiet" onClick={zoomOut}>
          Out <kbd>−</kbd>
        </button>
        <button class="quiet" onClick={keys["0"]}>
          All <kbd>0</kbd>
        </button>
        <output class="extent">
          {duration(view.to - view.from)} of {duration(all.to - all.from)}
        </output>
        <ul class="legend actions">
          {activities.map((activity) => (
            <li style={{ "--swatch": `var(--activity-${activity})` }}>{activity}</li>
          ))}
        </ul>
      </div>
      <div class="timeline">
        <ol class="lanes" style={{ paddingTop: `${rulerHeight}px` }}>
          {rows.map(({ lane, first }) => (
            <li
              class={first ? "first" : undefined}
              style={{ height: `${rowHeight}px` }}
              title={`${lane.name}, in process ${lane.process}`}
            >
              {first && lane.name}
            </li>
          ))}
        </ol>
        <div ref={frame}>
          <canvas
            ref={canvas}
            role="application"
            aria-label="Timeline of threads and queues"
            tabIndex={0}
            style={{ width: `${width}px`, height: `${rulerHeight + rows.length * rowHeight}px` }}
            onWheel={(event) => {
              event.preventDefault();
              const { deltaX, deltaY, offsetX } = event;
              move((old) => {
                const size = old.to - old.from;
                return Math.abs(deltaX) > Math.abs(deltaY)
                  ? shifted(old, (deltaX * size) / width)
                  : zoomed(
                      old,
                      Math.max(1.003 ** deltaY, 100 / size),
                      old.from + (offsetX * size) / width,
                    );
              });
            }}
            onPointerDown={({ currentTarget, pointerId }) => {
              currentTarget.setPointerCapture(pointerId);
              dragged.current = 0;
            }}
            onPointerMove={(event) => {
              if (event.buttons) {
                dragged.current += Math.abs(event.movementX);
                move((old) => shifted(old, -event.movementX * perPixel));
              } else hover(under(event));
            }}
            onPointerLeave={() => hover(undefined)}
            onClick={(event) => {
              if (dragged.current < 4) choose(under(event));
            }}
            onDblClick={() => chosen && fit(chosen)}
            onKeyDown={(event) => {
              if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
              event.preventDefault();
              keys[event.key]?.();
            }}
          />
          <div class="overview">
            <div
              style={{
                marginLeft: `min(${share(view.from - all.from)}, 100% - 3px)`,
                width: share(view.to - view.from),
              }}
            />
          </div>
        </div>
      </div>
      <div class="details" aria-live="polite">
        {described ? (
          <Description {...described} />
        ) : (
          <p class="note">
            Scroll to zoom, drag to pan, and click a span. By keyboard: <kbd>←</kbd> <kbd>→</kbd>{" "}
            pan, <kbd>n</kbd> <kbd>p</kbd> <kbd>↑</kbd> <kbd>↓</kbd> choose a span, <kbd>Enter</kbd>{" "}
            fits it.
            {timeline.resolutionNs > 0 &&
              ` Spans under ${duration(timeline.resolutionNs)} are merged${window.clscopeTimeline ? " until you zoom in" : "; --chrome exports every one"}.`}
          </p>
        )}
      </div>
    </>
  );
}
