import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { sources, type Place } from "../data";
import { baseName } from "../format";
import { Navigation } from "./shell";

export const placeName = ({ file, line }: Place): string => `${baseName(file)}:${line}`;

/** Opens the place in the editor or, where there is none, in the Source tab. */
export function Link({ to }: { to: Place }): VNode {
  const { show } = useContext(Navigation);
  if (!window.clscopeOpen && !(show && sources[to.file]?.text))
    return <span class="place">{placeName(to)}</span>;
  return (
    <button
      class="link place"
      title={`${to.file}:${to.line}`}
      onClick={() => {
        if (window.clscopeOpen) window.clscopeOpen(to.file, to.line, to.column ?? 1);
        else show?.(to);
      }}
    >
      {placeName(to)}
    </button>
  );
}
