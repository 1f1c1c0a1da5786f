import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Place } from "../data";
import { bytes, count, duration, greatest, percent } from "../format";
import { save } from "../host";
import { Bar, Card, type CardProps } from "./blocks";
import { Link } from "./link";

type Value = string | number | undefined;

const units = new Map([
  [duration, "ns"],
  [bytes, "bytes"],
  [percent, "fraction"],
]);

export interface Column<Row> {
  title: string;
  /** What is sorted and exported. */
  value: (row: Row) => Value;
  cell: (row: Row) => ComponentChildren;
  kind: "text" | "code" | "number" | "bar";
  /** Of `value`, for the CSV's header. */
  unit?: string;
}

function text<Row>(
  title: string,
  value: (row: Row) => string | undefined,
  cell?: Column<Row>["cell"],
): Column<Row> {
  return { title, value, cell: cell ?? value, kind: "text" };
}

function code<Row>(title: string, value: (row: Row) => string | undefined): Column<Row> {
  return { title, value, cell: value, kind: "code" };
}

function number<Row>(
  title: string,
  value: (row: Row) => number | undefined,
  format = count,
): Column<Row> {
  function cell(row: Row): string {
    const figure = value(row);
    return figure === undefined || Number.isNaN(figure) ? "–" : format(figure);
  }
  return { title, value, cell, kind: "number", unit: units.get(format) };
}

/** A number over a bar that shows it against the column's greatest. */
function bar<Row>(...column: Parameters<typeof number<Row>>): Column<Row> {
  return { ...number(...column), kind: "bar" };
}

/** Handed to a table's `columns`, which is how its functions come to know the type of a row. */
export interface ColumnKinds<Row> {
  text: typeof text<Row>;
  code: typeof code<Row>;
  number: typeof number<Row>;
  bar: typeof bar<Row>;
}

export const place = text<Place>(
  "Line",
  (row) => `${row.file}:${row.line}`,
  (row) => <Link to={row} />,
);

function csvField(value: Value): string {
  if (typeof value !== "string") return Number.isFinite(value) ? String(value) : "";
  // A spreadsheet would take these for formulas.
  const formula = /^\s*[=+\-@]|^[\t\r]/.test(value) && !Number.isFinite(Number(value));
  return `"${formula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function csv<Row>(columns: Column<Row>[], rows: Row[]): string {
  const header = columns.map(({ title, unit }) => (unit ? `${title} (${unit})` : title));
  const lines = [header, ...rows.map((row) => columns.map((column) => column.value(row)))];
  // Without the byte order mark, Excel does not read UTF-8.
  return `\uFEFF${lines.map((line) => `${line.map(csvField).join(",")}\r\n`).join("")}`;
}

const collator = new Intl.Collator("en", { numeric: true });

function compare(a: Value, b: Value): number {
  if (typeof a === "string" || typeof b === "string")
    return collator.compare(String(a ?? ""), String(b ?? ""));
  return (a || 0) - (b || 0);
}

export interface TableProps<Row> extends CardProps {
  title: string;
  rows: Row[];
  columns: (kinds: ColumnKinds<Row>) => Column<NoInfer<Row>>[];
  /** Shown in place of a table with no rows. Without it, the whole card is left out. */
  empty?: string;
  /** How many rows to show at first. */
  limit?: number;
  /** Shown in place of the rows, until they are asked for. */
  chart?: VNode;
  chartName?: string;
}

export function Table<Row>({
  columns: define,
  rows,
  empty,
  limit = 50,
  chart,
  chartName = "Chart",
  children,
  ...card
}: TableProps<Row>): VNode | null {
  const columns = define({ text, code, number, bar });
  const [order, setOrder] = useState<{ by: number; sign: number }>();
  const [shown, setShown] = useState(limit);
  const [charted, setCharted] = useState(true);
  const sorted = useMemo(() => {
    const value = order && columns[order.by]?.value;
    return value ? [...rows].sort((a, b) => order.sign * compare(value(a), value(b))) : rows;
  }, [rows, order]);
  if (!rows.length)
    return empty ? (
      <Card {...card}>
        <p class="empty">{empty}</p>
      </Card>
    ) : null;

  const actions = (
    <>
      {card.actions}
      {chart && (
        <button class="quiet" onClick={() => setCharted(!charted)}>
          {charted ? "Table" : chartName}
        </button>
      )}
      <button
        class="quiet"
        aria-label={`Export ${card.title} as CSV`}
        onClick={() =>
          save(`${card.title.toLowerCase().replace(/\W+/g, "-")}.csv`, csv(columns, sorted))
        }
      >
        CSV
      </button>
    </>
  );
  const scales = columns.map(({ kind, value }) =>
    kind === "bar" ? greatest(rows.map((row) => Number(value(row)) || 0)) : 0,
  );
  return (
    <Card {...card} actions={actions}>
      {children}
      {chart && charted ? (
        chart
      ) : (
        <div class="scrolls">
          <table>
            <thead>
              <tr>
                {columns.map(({ title, kind }, by) => {
                  const sign = order?.by === by ? order.sign : 0;
                  const first = kind === "text" || kind === "code" ? 1 : -1;
                  return (
                    <th
                      class={`is-${kind}`}
                      aria-sort={sign ? (sign > 0 ? "ascending" : "descending") : undefined}
                    >
                      <button onClick={() => setOrder({ by, sign: -sign || first })}>
                        {title}
                      </button>
                    </th>
                  );
                })}
              </tr>
            </thead>
            <tbody>
              {sorted.slice(0, shown).map((row) => (
                <tr>
                  {columns.map(({ kind, cell, value }, i) => (
                    <td
                      class={`is-${kind}`}
                      title={kind === "code" ? String(value(row) ?? "") : undefined}
                    >
                      {kind === "bar" ? (
                        <Bar fraction={Number(value(row)) / (scales[i] ?? 1)}>{cell(row)}</Bar>
                      ) : (
                        cell(row)
                      )}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
          <More shown={shown} total={rows.length} onShow={setShown} />
        </div>
      )}
    </Card>
  );
}

export function More({
  shown,
  total,
  onShow,
}: {
  shown: number;
  total: number;
  onShow: (shown: number) => void;
}): VNode | null {
  return shown < total ? (
    <button class="link more" onClick={() => onShow(shown + 500)}>
      Show more ({count(shown)} of {count(total)} shown)
    </button>
  ) : null;
}
