import type { VNode } from "preact";
import type { TraceResult } from "protocol";
import { baseName, bytes, count, duration, percent, plural, rate, sum } from "../format";
import { Banner, Figures, Log, Remarks } from "../parts/blocks";
import { Findings } from "../parts/findings";
import { Link } from "../parts/link";
import type { Page } from "../parts/shell";
import { Table } from "../parts/table";
import { CaptureButton, TimelineView } from "../timeline/timeline";
import { summaryTab } from "./basic";
import { VendorCard } from "./design";
import { profileTabs } from "./profile";

interface Props {
  result: TraceResult;
}

function Summary({ result }: Props): VNode {
  const { durationNs, deviceBusyNs, calls, kernels, advice } = result;
  const busy = percent(deviceBusyNs / (durationNs || 1));
  const failed = sum(calls.flatMap(({ failures }) => Object.values(failures)));
  const launches = sum(kernels.map((kernel) => kernel.launches));
  const [hottest] = kernels;
  const shapes = kernels.flatMap(({ name, shapes }) => shapes.map((shape) => ({ name, ...shape })));
  return (
    <>
      <Banner
        tone={result.exitStatus ? "bad" : advice.length ? "warn" : "info"}
        origin="measured"
        title={`The device was busy for ${busy} of ${duration(durationNs)}`}
      >
        {result.exitStatus ? <p>The application ended with: {result.ended}.</p> : null}
        {result.live && <p>This is a snapshot: the application is still running.</p>}
        {hottest && (
          <p>
            The hottest kernel is <code>{hottest.name}</code>, with {duration(hottest.totalNs)}.{" "}
            <CaptureButton kernel={hottest.name} index={hottest.slowestIndex}>
              Open its slowest launch
            </CaptureButton>
          </p>
        )}
        {advice.map(({ message, fix, costNs }) => (
          <p class="advice">
            <b>{duration(costNs)}</b>
            <span>
              {message} <span class="fix">{fix}</span>
            </span>
          </p>
        ))}
      </Banner>
      <Figures
        figures={[
          {
            label: "Device busy",
            value: duration(deviceBusyNs),
            origin: "measured",
            detail: `of ${duration(durationNs)}`,
          },
          {
            label: "Launches",
            value: count(launches),
            origin: "counted",
            detail: result.unfinished
              ? `${plural(result.unfinished, "command")} unfinished`
              : `of ${plural(kernels.length, "kernel")}`,
          },
          {
            label: "API calls",
            value: count(sum(calls.map((call) => call.count))),
            origin: "counted",
            detail: `${count(failed)} failed`,
          },
          {
            label: "Transferred",
            value: bytes(sum(result.transfers.map((transfer) => transfer.bytes))),
            origin: "counted",
            detail: `in ${duration(sum(result.transfers.map(({ totalNs }) => totalNs)))}`,
          },
          {
            label: "Peak memory",
            value: bytes(result.peakMemoryBytes),
            origin: "counted",
            detail: "on the device",
          },
        ]}
      />
      <Findings findings={result.findings} />
      <Table
        title="Kernels"
        origin="measured"
        empty="The application launched no kernel."
        limit={15}
        rows={shapes}
        columns={({ text, code, number, bar }) => [
          code("Kernel", (row) => row.name),
          code(
            "Global / local",
            (row) => `${row.global.join("×")} / ${row.local.join("×") || "any"}`,
          ),
          number("Launches", (row) => row.launches),
          bar("Total", (row) => row.totalNs, duration),
          number("Mean", (row) => row.totalNs / row.timed, duration),
          number("Slowest", (row) => row.maxNs, duration),
          text(
            "As a run file",
            (row) => `${row.name}:${row.slowestIndex}`,
            (row) => (
              <CaptureButton kernel={row.name} index={row.slowestIndex}>
                Open
              </CaptureButton>
            ),
          ),
        ]}
      />
      <Table
        title="Captured launches"
        rows={result.captures}
        columns={({ text, code }) => [
          code("Launch", (row) => `${row.kernel}:${row.index}`),
          text(
            "Run file",
            (row) => row.runFile ?? row.refused,
            ({ runFile, refused }) =>
              runFile ? <Link to={{ file: runFile, line: 1 }} /> : refused,
          ),
        ]}
      />
      <Table
        title="Transfers"
        origin="measured"
        rows={result.transfers}
        columns={({ code, number, bar }) => [
          code("Command", (row) => row.name),
          number("Count", (row) => row.count),
          number("Blocking", (row) => row.blocking),
          number("Size", (row) => row.bytes, bytes),
          bar("Total", (row) => row.totalNs, duration),
          number(
            "Bandwidth",
            (row) => row.bytesPerSecond,
            (value) => rate(value, "B"),
          ),
        ]}
      />
      <VendorCard vendor={result.vendor} />
      <Remarks title="Bear in mind" remarks={result.caveats} />
      <Log title="The application printed" text={result.printed} />
    </>
  );
}

function Host({ result }: Props): VNode {
  return (
    <>
      <Table
        title="API calls"
        origin="measured"
        note="The host's time inside each function."
        rows={result.calls}
        columns={({ text, code, number, bar }) => [
          code("Function", (row) => row.name),
          number("Calls", (row) => row.count),
          bar("Total", (row) => row.totalNs, duration),
          number("Mean", (row) => row.totalNs / row.count, duration),
          number("Slowest", (row) => row.maxNs, duration),
          text("Failures", (row) =>
            Object.entries(row.failures)
              .map(([name, amount]) => `${count(amount)} × ${name}`)
              .join(", "),
          ),
        ]}
      />
      <Table
        title="Builds"
        origin="measured"
        rows={result.builds}
        columns={({ text, code, number, bar }) => [
          code("Kernels", (row) => row.kernels.join(", ")),
          text("From", (row) => row.from),
          code("Options", (row) => row.options),
          text("Outcome", (row) => (row.succeeded ? "built" : "failed")),
          number("Count", (row) => row.count),
          bar("Total", (row) => row.totalNs, duration),
        ]}
      />
      {result.builds.map(({ log, kernels, options }) => (
        <Log title={`Build log: ${kernels[0] ?? options}`} text={log} />
      ))}
      <Table
        title="Objects never released"
        origin="counted"
        rows={result.leaks}
        columns={({ code, number }) => [
          code("Type", (row) => row.type),
          code("Created by", (row) => row.createdBy),
          number("Count", (row) => row.count),
          number("Size", (row) => row.bytes, bytes),
        ]}
      />
    </>
  );
}

export function tracePage(result: TraceResult): Page {
  const [program = "", ...words] = result.command;
  return {
    kind: "Trace",
    title: [baseName(program), ...words].join(" "),
    facts: [...result.devices, result.live ? "still running" : result.ended],
    tabs: [
      summaryTab(() => <Summary result={result} />),
      { name: "Timeline", fills: true, content: () => <TimelineView whole={result.timeline} /> },
      { name: "Host", content: () => <Host result={result} /> },
      ...(result.profile ? profileTabs(result.profile, "Profile") : []),
    ],
  };
}
