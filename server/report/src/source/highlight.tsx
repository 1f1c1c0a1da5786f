import type { ComponentChildren } from "preact";

const kinds = {
  comment: /\/\/.*|\/\*.*?(?:\*\/|$)/,
  string: /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/,
  keyword:
    /^\s*#\s*\w+|\b(?:__)?(?:kernel|global|local|constant|private|generic|(?:read|write)_only|read_write|if|else|for|while|do|switch|case|default|break|continue|return|goto|const|restrict|volatile|static|inline|struct|union|enum|typedef|sizeof|attribute__)\b/,
  type: /\b(?:(?:u?(?:char|short|int|long)|half|float|double)(?:[2348]|16)?|void|bool|(?:un)?signed|\w+_t)\b/,
  literal: /(?:\b\d|\.\d)(?:[eEpP][+-]|[\w.])*/,
  call: /\b[A-Za-z_]\w*(?=\s*\()/,
};
const names = Object.keys(kinds);
const token = new RegExp(
  Object.values(kinds)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "g",
);

/** Generated tables can be megabytes wide, and nobody reads them in colour. */
const longestColoured = 2000;

export function highlighted(line: string, inComment = false): ComponentChildren[] {
  if (line.length > longestColoured) return [line];
  const text = inComment ? `/*${line}` : line;
  const pieces: ComponentChildren[] = [];
  let end = inComment ? 2 : 0;
  for (const match of text.matchAll(token)) {
    const start = Math.max(match.index, end);
    pieces.push(text.slice(end, start));
    end = match.index + match[0].length;
    pieces.push(
      <span class={names[match.indexOf(match[0], 1) - 1]}>{text.slice(start, end)}</span>,
    );
  }
  return [...pieces, text.slice(end)];
}

/** For each line, whether it starts inside a block comment. */
export function commentStates(lines: string[]): boolean[] {
  let open = false;
  return lines.map((line) => {
    const before = open;
    if (open || line.includes("/*")) {
      const last =
        (open ? `/*${line}` : line).match(/\/\/.*|"(?:\\.|[^"\\])*"|\/\*.*?(?:\*\/|$)/g)?.at(-1) ??
        "";
      open = last.startsWith("/*") && !last.slice(2).endsWith("*/");
    }
    return before;
  });
}
