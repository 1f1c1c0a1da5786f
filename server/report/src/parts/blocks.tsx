import type { ComponentChildren, VNode } from "preact";
import type { Timing } from "protocol";

export type Origin = Timing["origin"];
export type Tone = "good" | "bad" | "warn" | "info";

const meanings: Record<Origin, string> = {
  measured: "Read from a clock",
  counted: "Exact, by counting",
  modelled: "From a stated model, not a measurement",
};

export function OriginMark({ origin }: { origin?: Origin }): VNode | null {
  return origin ? (
    <span class={`origin ${origin}`} title={meanings[origin]}>
      {origin}
    </span>
  ) : null;
}

interface Titled {
  title: ComponentChildren;
  origin?: Origin;
  children?: ComponentChildren;
}

/** The answer, at the top of a page. */
export function Banner({ tone, title, origin, children }: Titled & { tone: Tone }): VNode {
  return (
    <section class={`banner ${tone}`}>
      <h2>
        {title} <OriginMark origin={origin} />
      </h2>
      {children}
    </section>
  );
}

export interface CardProps extends Titled {
  /** How to read it, or how its figures were obtained. */
  note?: string;
  /** Whether it may share its row with another. */
  half?: boolean;
  actions?: ComponentChildren;
}

export function Card({ title, origin, note, half, actions, children }: CardProps): VNode {
  return (
    <section class={half ? "card half" : "card"}>
      <div class="card-head">
        <h2>{title}</h2>
        <OriginMark origin={origin} />
        <span class="actions">{actions}</span>
      </div>
      {children}
      {note && <p class="note">{note}</p>}
    </section>
  );
}

export interface Figure {
  label: string;
  value: string;
  origin: Origin;
  detail?: string;
}

export function Figures({ figures }: { figures: (Figure | false)[] }): VNode {
  return (
    <dl class="figures">
      {figures.map(
        (figure) =>
          figure && (
            <div>
              <dt>{figure.label}</dt>
              <dd class="value">{figure.value}</dd>
              <dd class="detail">{figure.detail}</dd>
              <dd>
                <OriginMark origin={figure.origin} />
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Leaves out the rows that have no value. */
export function Properties({ rows }: { rows: [string, ComponentChildren][] }): VNode {
  return (
    <dl class="properties">
      {rows.map(
        ([name, value]) =>
          value && (
            <>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </>
          ),
      )}
    </dl>
  );
}

export function Remarks({
  title,
  remarks,
}: {
  title: string;
  remarks: ComponentChildren[];
}): VNode | null {
  return remarks.length ? (
    <Card title={title}>
      <ul class="remarks">
        {remarks.map((remark) => (
          <li>{remark}</li>
        ))}
      </ul>
    </Card>
  ) : null;
}

export function Log({ title, text }: { title: string; text?: string }): VNode | null {
  return text?.trim() ? (
    <Card title={title}>
      <pre class="log" tabIndex={0}>
        {text}
      </pre>
    </Card>
  ) : null;
}

export function Bar({
  fraction,
  hot,
  children,
}: {
  fraction: number;
  hot?: boolean;
  children: ComponentChildren;
}): VNode {
  return (
    <span class={hot ? "bar hot" : "bar"} style={{ "--fraction": Math.min(fraction || 0, 1) }}>
      {children}
    </span>
  );
}

/** Messages put names in backquotes. */
export const prose = (message: string): ComponentChildren =>
  message.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? <code>{piece}</code> : piece));
