import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { AssemblyLine } from "protocol";
import type { Place } from "../data";
import { Rows } from "./listing";
import { reveal } from "./source";

interface AssemblyProps {
  name: string;
  assembly: AssemblyLine[];
  at: Place;
  select: (at: Place) => void;
}

/** Marks the instructions that came from the selected line. A click on one selects its line. */
export function Assembly({ name, assembly, at, select }: AssemblyProps): VNode {
  const listing = useRef<HTMLDivElement>(null);
  const lines = useMemo(() => assembly.map(({ text }) => text), [assembly]);
  const belongs = ({ file, line }: AssemblyLine): boolean => file === at.file && line === at.line;
  // A click here must not scroll away from what was clicked.
  const clicked = useRef<Place>(undefined);
  useLayoutEffect(() => {
    if (clicked.current !== at) reveal(listing.current);
  }, [at]);

  function row(number: number): VNode {
    const instruction = assembly[number - 1] ?? { text: "" };
    const { text, file, line } = instruction;
    function onClick(): void {
      if (file && line) select((clicked.current = { file, line }));
    }
    return (
      <div role="option" aria-selected={belongs(instruction)} onClick={onClick}>
        <div class="line">
          <span class="margin">
            <span class="line-number">{line}</span>
          </span>
          <code>{text}</code>
        </div>
      </div>
    );
  }
  return (
    <div
      class="listing assembly"
      role="listbox"
      aria-label="Assembly"
      aria-multiselectable
      tabIndex={0}
      ref={listing}
    >
      <div class="sheet">
        <div class="line heading title">Assembly of {name}</div>
        <Rows lines={lines} wanted={assembly.findIndex(belongs) + 1} row={row} />
      </div>
    </div>
  );
}
