import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { FpgaChannel, Signature } from "protocol";
import { greatest } from "../format";

/** What a view adds to a channel's arrow. */
export interface Remark {
  lines?: string[];
  /** Draws it as a fault. */
  alert?: boolean;
}

interface Props {
  kernels: Signature[];
  channels: FpgaChannel[];
  remarkOn?: (channel: FpgaChannel) => Remark;
}

interface Box extends NodeLabel {
  lines: string[];
  kind: "kernel" | "autorun" | "port" | "missing" | "channel" | "channel alert";
}
interface Arrow extends EdgeLabel {
  lines: string[];
  alert?: boolean;
}
type Drawing = Graph<GraphLabel, Box, Arrow>;

/** Of the monospaced text, in pixels. */
const LETTER = 7.3;
const LINE = 16;
/** Laying out more would hold up the page, and nobody could read it. */
const MOST_ARROWS = 200;

const sized = (lines: string[], padding: number): { width: number; height: number } => ({
  width: greatest(lines.map((line) => line.length)) * LETTER + 2 * padding,
  height: lines.length * LINE + padding,
});

function draw({ kernels, channels, remarkOn }: Props): Drawing | undefined {
  const graph: Drawing = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", ranksep: 36, nodesep: 20, edgesep: 12, marginx: 4, marginy: 4 });
  const box = (id: string, kind: Box["kind"], ...lines: string[]): string => {
    graph.setNode(id, { kind, lines, ...sized(lines, 12) });
    return id;
  };
  const kernelBox = (name: string, file: string): string => {
    const named = kernels.filter((kernel) => kernel.name === name);
    const kernel = named.find((each) => each.file === file) ?? named[0];
    const id = `${kernel?.file ?? file}:${name}`;
    if (!kernel?.autorun) return box(id, "kernel", name);
    const copies = kernel.computeUnits.filter((count) => count > 1);
    return box(id, "autorun", name, ["autorun", ...copies].join(" × "));
  };

  channels.forEach((channel, index) => {
    if (!channel.ends.length) return;
    const [writers = [], readers = []] = [true, false].map((write) => {
      const ends = channel.ends.filter((end) => end.write === write);
      if (ends.length) return [...new Set(ends.map((end) => kernelBox(end.kernel, end.file)))];
      return channel.io === undefined
        ? [box(`end ${index}`, "missing", write ? "no writer" : "no reader")]
        : [box(`end ${index}`, "port", channel.io, "port")];
    });
    const { lines: more = [], alert } = remarkOn?.(channel) ?? {};
    const lines = [
      channel.name + channel.shape.map((bound) => `[${bound}]`).join(""),
      channel.type + (channel.depth === undefined ? "" : `, depth ${channel.depth}`),
      ...more,
    ];
    const arrow = (from: string, to: string, text: string[] = []): void => {
      const size = text.length ? sized(text, 4) : {};
      graph.setEdge(from, to, { lines: text, alert, labelpos: "c", ...size }, `${index}`);
    };
    const [from, to] = [...writers, ...readers];
    if (from && to && from !== to && writers.length + readers.length === 2) {
      arrow(from, to, lines);
      return;
    }
    // Which writer of an array feeds which reader is not known, so they meet at the array.
    const shared = box(`channel ${index}`, alert ? "channel alert" : "channel", ...lines);
    for (const writer of writers) arrow(writer, shared);
    for (const reader of readers) arrow(shared, reader);
  });
  if (graph.edgeCount() > MOST_ARROWS) return undefined;
  layout(graph);
  return graph;
}

function Lines({ x = 0, y = 0, lines }: { x?: number; y?: number; lines: string[] }): VNode {
  return (
    <text>
      {lines.map((line, i) => (
        <tspan x={x} y={y + (i - (lines.length - 1) / 2) * LINE}>
          {line}
        </tspan>
      ))}
    </text>
  );
}

function Frame({ x = 0, y = 0, width = 0, height = 0 }: Box | Arrow): VNode {
  return <rect x={x - width / 2} y={y - height / 2} width={width} height={height} rx={6} />;
}

/** Kernels as boxes, and the channels between them as arrows. */
export function ChannelGraph(props: Props): VNode {
  const graph = useMemo(() => draw(props), [props]);
  if (!graph) return <p class="note">There are too many channels to draw.</p>;
  const { width = 0, height = 0 } = graph.graph();
  const arrows = graph.edges().map((edge) => graph.edge(edge));
  return (
    <div class="graph" tabIndex={0}>
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: `${width}px`, minWidth: `${width * 0.75}px` }}
        role="img"
        aria-label="Kernels and the channels between them"
      >
        {["plain", "alert"].map((tone) => (
          <marker
            id={`head-${tone}`}
            class={tone}
            viewBox="0 0 8 8"
            refX={8}
            refY={4}
            markerWidth={6}
            markerHeight={6}
            orient="auto"
          >
            <path d="M0 0 8 4 0 8z" />
          </marker>
        ))}
        {arrows.map((arrow) => (
          <g class={arrow.alert ? "arrow alert" : "arrow"}>
            <polyline
              points={arrow.points?.map(({ x, y }) => `${x},${y}`).join(" ")}
              marker-end={`url(#head-${arrow.alert ? "alert" : "plain"})`}
            />
            <Frame {...arrow} />
            <Lines {...arrow} />
          </g>
        ))}
        {graph
          .nodes()
          .map((id) => graph.node(id))
          .map((node) => (
            <g class={`box ${node.kind}`}>
              <Frame {...node} />
              <Lines {...node} />
            </g>
          ))}
      </svg>
    </div>
  );
}
