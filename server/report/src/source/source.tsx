import type { ComponentChildren, VNode } from "preact";
import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Finding } from "protocol";
import { linesOf, sources, type Place } from "../data";
import { baseName, groupBy } from "../format";
import { OriginMark, prose, type Origin } from "../parts/blocks";
import { placeName } from "../parts/link";
import { Navigation, type Tab } from "../parts/shell";
import { commentStates, highlighted } from "./highlight";
import { Rows } from "./listing";

/** A column of figures beside the lines. */
export interface Gutter {
  title: string;
  origin: Origin;
  help: string;
  /** Whether it gives way in a narrow window. */
  minor?: boolean;
  /** Whether no line has a figure for it, so that it is left out. */
  empty?: boolean;
  cell: (at: Place) => ComponentChildren;
}

export interface SourceProps {
  findings: Finding[];
  /** The lines worth a visit, the first of them most. */
  stops?: Place[];
  gutters?: Gutter[];
  /** From 0 to 1. */
  heat?: (at: Place) => number;
  details?: (at: Place) => ComponentChildren[];
  beside?: (at: Place, select: (at: Place) => void) => ComponentChildren;
}

const keyOf = ({ file, line }: Place): string => `${line}:${file}`;

/** Finds the items that belong to a line. */
export function byLine<Item extends Place>(items: Item[]): (at: Place) => Item[] {
  const groups = groupBy(items, keyOf);
  return (at) => groups.get(keyOf(at)) ?? [];
}

function Source({
  findings,
  stops: given = [],
  gutters: offered = [],
  heat,
  details,
  beside,
}: SourceProps): VNode {
  const files = Object.keys(sources);
  const gutters = offered.filter(({ empty }) => !empty);
  const stops = useMemo(() => {
    const all = [...findings.filter(({ severity }) => severity === "error"), ...given, ...findings];
    return [...new Map(all.map((stop) => [keyOf(stop), stop])).values()];
  }, [given, findings]);
  const { place } = useContext(Navigation);
  const [at, select] = useState<Place>(place ?? stops[0] ?? { file: files[0] ?? "", line: 1 });
  const listing = useRef<HTMLDivElement>(null);
  const lines = linesOf(at.file);
  const inComment = useMemo(() => commentStates(lines), [lines]);
  const findingsAt = useMemo(() => byLine(findings), [findings]);

  useLayoutEffect(() => {
    if (place) select(place);
    if (place) listing.current?.focus();
  }, [place]);
  useLayoutEffect(() => reveal(listing.current), [at]);

  function stop(step: number): Place | undefined {
    const index = stops.findIndex((each) => keyOf(each) === keyOf(at));
    return index < 0 ? stops[0] : stops.at((index + step) % stops.length);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const steps: Partial<Record<string, number>> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -30,
      PageDown: 30,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    if (step) select({ file: at.file, line: Math.max(1, Math.min(lines.length, at.line + step)) });
    else if (event.key === "n" || event.key === "p") select(stop(event.key === "n" ? 1 : -1) ?? at);
    else if (event.key === "Enter") window.clscopeOpen?.(at.file, at.line, at.column ?? 1);
    else return;
    event.preventDefault();
  }

  function row(line: number): VNode {
    const here = { file: at.file, line };
    function onClick(): void {
      if (getSelection()?.isCollapsed === false) return;
      select(here);
      window.clscopeOpen?.(at.file, line, 1);
    }
    return (
      <div role="option" id={`line-${line}`} aria-selected={line === at.line} onClick={onClick}>
        <div class="line" style={{ "--heat-level": heat?.(here) ?? 0 }}>
          <span class="margin">
            {gutters.map(({ cell, minor }) => (
              <span class={minor ? "gutter minor" : "gutter"}>{cell(here)}</span>
            ))}
            <span class="line-number">{line}</span>
          </span>
          <code>{highlighted(lines[line - 1] ?? "", inComment[line - 1])}</code>
        </div>
        {findingsAt(here).map(({ severity, message, rule }) => (
          <p class={`finding ${severity}`}>
            <span class="severity">{severity}</span> {prose(message)}{" "}
            <span class="rule">{rule}</span>
          </p>
        ))}
      </div>
    );
  }

  return (
    <>
      <div class="toolbar">
        <select
          aria-label="File"
          value={at.file}
          onChange={({ currentTarget: { value } }) =>
            select(stops.find(({ file }) => file === value) ?? { file: value, line: 1 })
          }
        >
          {files.map((file) => (
            <option value={file} title={file}>
              {files.some((other) => other !== file && baseName(other) === baseName(file))
                ? file
                : baseName(file)}
            </option>
          ))}
        </select>
        {stops.length > 1 && (
          <>
            <button class="quiet" onClick={() => select(stop(-1) ?? at)}>
              Previous <kbd>p</kbd>
            </button>
            <button class="quiet" onClick={() => select(stop(1) ?? at)}>
              Next <kbd>n</kbd>
            </button>
          </>
        )}
        {!window.clscopeOpen && (
          <a
            class="actions link"
            href={`vscode://file${at.file.split("/").map(encodeURIComponent).join("/")}:${at.line}`}
          >
            Open in VS Code
          </a>
        )}
      </div>
      <div class="panes">
        <div
          class="listing"
          role="listbox"
          aria-label="Source"
          aria-activedescendant={`line-${at.line}`}
          tabIndex={0}
          ref={listing}
          onKeyDown={onKeyDown}
        >
          <div class="sheet" key={at.file}>
            {gutters.length > 0 && (
              <div class="line heading">
                <span class="margin">
                  {gutters.map(({ title, origin, help, minor }) => (
                    <span class={minor ? "gutter minor" : "gutter"} title={help}>
                      {title} <OriginMark origin={origin} />
                    </span>
                  ))}
                  <span class="line-number" />
                </span>
              </div>
            )}
            {!lines.length && (
              <p class="empty">The source is not in this report: {sources[at.file]?.missing}.</p>
            )}
            <Rows lines={lines} wanted={at.line} row={row} />
          </div>
        </div>
        {beside?.(at, select)}
      </div>
      {details && (
        <div class="details" aria-live="polite" tabIndex={0}>
          <h2>{placeName(at)}</h2>
          <ul>{details(at).map((detail) => detail && <li>{detail}</li>)}</ul>
        </div>
      )}
    </>
  );
}

/** Scrolls the selected row into view: just enough after a step, and to the middle after a jump. */
export function reveal(listing: HTMLElement | null): void {
  const row = listing?.querySelector("[aria-selected=true]")?.getBoundingClientRect();
  if (!listing || !row) return;
  const { top, height } = listing.getBoundingClientRect();
  const margin = Math.min(60, height / 4);
  const excess =
    Math.min(row.top - top - margin, 0) || Math.max(row.bottom - top - height + margin, 0);
  listing.scrollTop += Math.abs(excess) > margin ? row.top - top - height / 2 : excess;
}

export function sourceTab(props: SourceProps): Tab | false {
  return (
    Object.keys(sources).length > 0 && {
      name: "Source",
      fills: true,
      content: () => <Source {...props} />,
    }
  );
}
