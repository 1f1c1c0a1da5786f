// Shared with the VS Code extension, so that a figure reads the same in both.

function scaled(value: number, step: number, units: string[], digits = 3): string {
  let index = 0;
  for (; Math.abs(value) >= 999.5 && index + 1 < units.length; index++) value /= step;
  return `${Number(value.toPrecision(digits))}${units[index] ?? ""}`.replace(" ", "\u00A0");
}

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

const timeUnits = [" ns", " µs", " ms", " s"];
const prefixes = ["", "k", "M", "G", "T", "P"];

export const duration = (ns: number): string => scaled(ns, 1000, timeUnits);
export const bytes = (size: number): string =>
  scaled(size, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
export const compact = (value: number): string => scaled(value, 1000, prefixes);
/** For the ticks of an axis, which may differ only in a late digit. */
export const durationTick = (ns: number): string => scaled(ns, 1000, timeUnits, 6);
export const compactTick = (value: number): string => scaled(value, 1000, prefixes, 6);
export const rate = (perSecond: number, unit: string): string =>
  `${scaled(perSecond, 1000, [" ", " k", " M", " G", " T", " P"])}${unit}/s`;
export const count = (value: number): string => grouped.format(value);
export const times = (ratio: number): string => `${Number(ratio.toPrecision(3))}×`;

export function percent(fraction: number): string {
  if (fraction > 0 && fraction < 0.001) return "<0.1%";
  return `${(fraction * 100).toFixed(fraction > 0 && fraction < 0.0995 ? 1 : 0)}%`;
}

export const change = (fraction: number): string =>
  `${fraction < 0 ? "−" : "+"}${Math.abs(fraction * 100).toFixed(1)}%`;

export const plural = (amount: number, noun: string, nouns = `${noun}s`): string =>
  `${count(amount)} ${amount === 1 ? noun : nouns}`;
export const sizes = (list: number[] | undefined): string =>
  list?.length ? list.join(" × ") : "the driver's choice";
export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const greatest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
