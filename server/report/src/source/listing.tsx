import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

const chunkLines = 100;

interface ListingProps {
  lines: string[];
  /** Counts from 1, and is drawn even while out of sight, so that it can be scrolled to. */
  wanted: number;
  row: (line: number) => ComponentChildren;
}

/** Plain text until it comes near the window, so that the browser's search still finds it. */
function Chunk({ lines, wanted, row, first }: ListingProps & { first: number }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => setNear(entries.some((entry) => entry.isIntersecting)),
      {
        root: element.current?.closest(".listing"),
        rootMargin: "800px",
      },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const own = lines.slice(first - 1, first - 1 + chunkLines);
  return (
    <div ref={element}>
      {near || Math.abs(first + chunkLines / 2 - wanted) <= chunkLines ? (
        own.map((_, i) => row(first + i))
      ) : (
        <pre class="distant" style={{ "--lines": own.length }}>
          {own.join("\n")}
        </pre>
      )}
    </div>
  );
}

/** Draws only the rows in sight, so that a file's length does not slow it. */
export function Rows(props: ListingProps): VNode {
  const chunks = Math.ceil(props.lines.length / chunkLines);
  return (
    <>
      {Array.from({ length: chunks }, (_, i) => (
        <Chunk {...props} first={i * chunkLines + 1} />
      ))}
    </>
  );
}
