// What the pages of all commands that launch a kernel share.

import type { VNode } from "preact";
import type { Output, PlanResult, RunResult, Timing } from "protocol";
import { baseName, bytes, count, duration, plural, sizes } from "../format";
import { Card, Log, Properties, type Figure } from "../parts/blocks";
import { Distribution } from "../parts/chart";
import { Link } from "../parts/link";
import type { Page, Tab } from "../parts/shell";
import { Table } from "../parts/table";
import { DeviceCard } from "./basic";

export function launchHeading({
  launch,
  definition,
  device,
}: PlanResult): Pick<Page, "title" | "facts"> {
  return {
    title: launch.kernel ?? definition.name,
    facts: [
      <Link to={definition} />,
      device.name,
      launch.binary && baseName(launch.binary),
      launch.global.length ? `global ${sizes(launch.global)}` : undefined,
      launch.local.length ? `local ${sizes(launch.local)}` : undefined,
    ],
  };
}

const spelled = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value);

export function launchTab({ launch, device, assumed }: PlanResult): Tab {
  const pairs = (values: object = {}): string =>
    Object.entries(values)
      .map(([name, value]) => `${name} = ${spelled(value)}`)
      .join("\n");
  const content = (): VNode => (
    <>
      <Card title="Launch" half>
        <Properties
          rows={[
            ["Source", launch.source],
            ["Binary", launch.binary],
            ["Kernel", launch.kernel],
            [
              "Kernels",
              launch.kernels
                .map(({ kernel, global }) => `${kernel}, global ${sizes(global)}`)
                .join("\n"),
            ],
            ["Target", launch.target],
            ["Global size", launch.global.length > 0 && sizes(launch.global)],
            ["Local size", launch.global.length > 0 && sizes(launch.local)],
            ["Offset", launch.offset.join(", ")],
            ["Arguments", pairs(launch.args)],
            ["Expected", pairs(launch.expect)],
            ["Macros", pairs(launch.defines)],
            ["Language", launch.std],
            ["Options", launch.options.join(" ")],
            ["Assumed", assumed.join("\n")],
          ]}
        />
      </Card>
      <DeviceCard device={device} />
    </>
  );
  return { name: "Launch", content };
}

export function Assumed({ assumed }: { assumed: string[] }): VNode | null {
  return assumed.length ? (
    <p class="assumed">
      Assumed:{" "}
      {assumed.map((flag) => (
        <>
          <code>{flag}</code>{" "}
        </>
      ))}
    </p>
  ) : null;
}

export function timeFigure(time: Timing): Figure {
  const detail = `median of ${count(time.samplesNs.length)}${time.stable ? ", ±1%" : ", noisy"}`;
  return { label: "Kernel time", value: duration(time.medianNs), origin: time.origin, detail };
}

export function transferFigure(label: string, size: number, ns: number): Figure | false {
  return size > 0 && { label, value: duration(ns), origin: "measured", detail: bytes(size) };
}

export function TimingChart({ time, half }: { time: Timing; half?: boolean }): VNode {
  return (
    <Table
      title="Timing distribution"
      origin={time.origin}
      half={half}
      note={`The plain kernel, without warm-up launches. Half took between ${duration(time.lowerQuartileNs)} and ${duration(time.upperQuartileNs)}.`}
      rows={time.samplesNs.map((ns, i) => ({ launch: i + 1, ns }))}
      columns={({ number }) => [
        number("Launch", (row) => row.launch),
        number("Time", (row) => row.ns, duration),
      ]}
      chart={<Distribution samples={time.samplesNs} median={time.medianNs} />}
    />
  );
}

export function Steps({ result }: { result: RunResult }): VNode {
  return (
    <Table
      title="Launches"
      origin={result.time.origin}
      note="Medians. Kernels on different queues may run at once."
      rows={result.steps.map((step, i) => ({ ...step, given: result.launch.kernels[i] }))}
      columns={({ text, code, number, bar }) => [
        code("Kernel", (row) => row.name),
        text("Queue", (row) => row.given?.queue),
        text("Global size", (row) => sizes(row.given?.global)),
        number("Starts at", (row) => row.startNs, duration),
        bar("Takes", (row) => row.medianNs, duration),
      ]}
    />
  );
}

export const wrongOutputs = (outputs: Output[]): Output[] =>
  outputs.filter(({ comparison }) => comparison?.mismatched);

function OutputCard({ output }: { output: Output }): VNode {
  const { name, type, preview, picture, comparison, savedTo } = output;
  const mismatches = comparison?.firstMismatches ?? [];
  const wrong = new Set(mismatches.map(({ index }) => index));
  const values = (
    <div class="output">
      {picture?.startsWith("data:image/png;") && (
        <figure>
          <img src={picture} alt={`${name} as an image`} />
          {wrong.size > 0 && <figcaption>Mismatches are red.</figcaption>}
        </figure>
      )}
      <ol class="elements">
        {preview.map((value, index) => (
          <li class={wrong.has(index) ? "wrong" : undefined}>
            <small>
              {index}
              {wrong.has(index) && " ✗"}
            </small>{" "}
            {value}
          </li>
        ))}
      </ol>
    </div>
  );
  return (
    <>
      <Table
        title={`Output ${name}`}
        note={`The first ${count(preview.length)} of ${plural(output.count, "element")} of ${type}.${savedTo ? ` Saved to ${savedTo}.` : ""}`}
        empty="It has no elements."
        rows={preview.map((value, index) => ({ index, value }))}
        columns={({ code, number }) => [
          number("Index", (row) => row.index),
          code("Value", (row) => row.value),
        ]}
        chart={values}
        chartName="Grid"
      >
        {comparison && (
          <p class={comparison.mismatched ? "outcome bad" : "outcome good"}>
            {comparison.mismatched
              ? `${count(comparison.mismatched)} of ${plural(comparison.compared, "value")} are not as expected.`
              : `All ${plural(comparison.compared, "value")} are as expected.`}
          </p>
        )}
      </Table>
      <Table
        title={`First mismatches in ${name}`}
        note={
          comparison?.maxAbsoluteError
            ? `The greatest absolute error is ${comparison.maxAbsoluteError.toPrecision(4)}.`
            : undefined
        }
        rows={mismatches}
        columns={({ code }) => [
          code("Element", (row) => `${name}[${row.index}]${row.component}`),
          {
            ...code("Actual", (row) => row.actual),
            cell: (row) => <span class="outcome bad">{row.actual}</span>,
          },
          code("Expected", (row) => row.expected),
        ]}
      />
    </>
  );
}

export function Outputs({ outputs, printed }: { outputs: Output[]; printed: string }): VNode {
  return (
    <>
      {outputs.map((output) => (
        <OutputCard output={output} />
      ))}
      <Log title="Printed" text={printed} />
    </>
  );
}

export function outputsTab({
  outputs,
  printed,
}: {
  outputs: Output[];
  printed: string;
}): Tab | false {
  const content = (): VNode => <Outputs outputs={outputs} printed={printed} />;
  return (
    (outputs.length > 0 || printed !== "") && {
      name: "Outputs",
      count: wrongOutputs(outputs).length,
      content,
    }
  );
}
