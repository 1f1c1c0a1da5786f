import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AccessPattern, AnalyzeResult, InstructionMix, KernelAnalysis } from "protocol";
import { textAt, type Place } from "../data";
import { baseName, bytes, compact, count, greatest, percent, plural, sum, times } from "../format";
import { Banner, Bar, Card, Figures, Log, Remarks, prose } from "../parts/blocks";
import { Bars } from "../parts/chart";
import { Findings, tally, toneOf } from "../parts/findings";
import { ChannelGraph } from "../parts/graph";
import { Link, placeName } from "../parts/link";
import type { Page } from "../parts/shell";
import { Table, place } from "../parts/table";
import { Assembly } from "../source/assembly";
import { byLine, sourceTab, type SourceProps } from "../source/source";
import { summaryTab } from "./basic";
import { excess, worst } from "./profile-lines";

const kinds: [keyof InstructionMix, string][] = [
  ["alu", "integer"],
  ["float", "floating-point"],
  ["special", "special functions"],
  ["global", "global memory"],
  ["local", "local memory"],
  ["image", "image"],
  ["atomic", "atomic"],
  ["branch", "branch"],
  ["barrier", "barrier"],
];

const total = (mix: InstructionMix): number => sum(kinds.map(([kind]) => mix[kind]));
const occupancyOf = ({ occupancy }: KernelAnalysis): number | undefined =>
  occupancy && occupancy.waves / occupancy.maxWaves;
const stride = ({ strideBytes }: AccessPattern): string =>
  strideBytes === undefined ? "an irregular stride" : `a stride of ${strideBytes} B`;
const kindOf = ({ local, write }: AccessPattern): string =>
  `${local ? "local" : "global"} ${write ? "store" : "load"}`;

function Proofs({ kernel }: { kernel: KernelAnalysis }): VNode | null {
  const tones = { proved: "good", refuted: "bad", unknown: "warn" };
  return (
    <Table
      title="Proofs"
      rows={kernel.verdicts}
      columns={({ text }) => [
        text(
          "Free of",
          (row) => row.property,
          (row) => <span class="place">{row.property}</span>,
        ),
        text(
          "Status",
          (row) => row.status,
          (row) => <span class={`severity ${tones[row.status]}`}>{row.status}</span>,
        ),
        text(
          "Why",
          (row) => row.reason,
          (row) => prose(row.reason),
        ),
        text("Assuming", (row) => row.assumptions.join("; ")),
      ]}
    />
  );
}

function Kernel({ kernel }: { kernel: KernelAnalysis }): VNode {
  const { cost, registers, occupancy, origin } = kernel;
  const mix = kinds
    .map(([kind, name]) => ({
      name,
      value: cost.perWorkItem[kind],
      written: cost.instructions[kind],
    }))
    .filter(({ written }) => written > 0)
    .sort((a, b) => b.value - a.value);
  return (
    <>
      <Figures
        figures={[
          {
            label: "Instructions",
            value: compact(total(cost.perWorkItem)),
            origin,
            detail: "per work-item",
          },
          {
            label: "Global memory",
            value: bytes(cost.globalBytesRead + cost.globalBytesWritten),
            origin,
            detail: "per work-item",
          },
          {
            label: "Registers",
            value: count(registers.vector),
            origin: registers.origin,
            detail: registers.spills ? plural(registers.spills, "spill") : "per work-item",
          },
          {
            label: "Local memory",
            value: bytes(kernel.localMemoryBytes),
            origin: "counted",
            detail: `${bytes(kernel.privateMemoryBytes)} private`,
          },
          !!occupancy && {
            label: "Occupancy",
            value: percent(occupancyOf(kernel) ?? 0),
            origin: occupancy.origin,
            detail: `limited by ${occupancy.limiter}`,
          },
        ]}
      />
      <Proofs kernel={kernel} />
      <Table
        title="Instruction mix"
        origin={origin}
        half
        note="For a work-item that takes every branch. A loop whose trip count is unknown counts once."
        rows={mix}
        columns={({ text, number, bar }) => [
          text("Kind", (row) => row.name),
          number("As written", (row) => row.written),
          bar("Per work-item", (row) => row.value),
        ]}
        chart={<Bars amounts={mix} label="per work-item" />}
      />
      {occupancy && (
        <Card
          title="Occupancy"
          origin={occupancy.origin}
          half
          note={`Registers: ${registers.method}`}
        >
          <p>
            A compute unit holds {occupancy.waves} of its {occupancy.maxWaves} waves, in work-groups
            of {count(occupancy.groupSize)}.
          </p>
          <div
            class="slots"
            role="img"
            aria-label={`${occupancy.waves} of ${occupancy.maxWaves} waves`}
          >
            {Array.from({ length: occupancy.maxWaves }, (_, i) => (
              <span class={i < occupancy.waves ? "taken" : undefined} />
            ))}
          </div>
        </Card>
      )}
      <Table
        title="Memory accesses"
        origin={origin}
        note="Transactions are for the first wave: cache lines touched, or passes through the banks of local memory."
        limit={15}
        rows={kernel.accesses}
        columns={({ text, code, number, bar }) => [
          place,
          code("Array", (row) => row.array),
          text("Kind", kindOf),
          number("Stride in bytes", (row) => row.strideBytes),
          number("Transactions", (row) => row.transactions),
          bar("Against ideal", excess, times),
        ]}
      />
      <Table
        title="Loops"
        origin={origin}
        limit={15}
        rows={kernel.loops}
        columns={({ code, number }) => [
          place,
          code("Source", textAt),
          number("Trips", (row) => row.trips),
        ]}
      />
      <Remarks title="Not available" remarks={kernel.missing} />
      <Log title="LLVM IR" text={kernel.ir} />
    </>
  );
}

function Kernels({ kernels }: { kernels: KernelAnalysis[] }): VNode {
  const [index, setIndex] = useState(0);
  const kernel = kernels[index];
  return (
    <>
      <label class="chooser">
        Kernel{" "}
        <select onChange={({ currentTarget }) => setIndex(currentTarget.selectedIndex)}>
          {kernels.map((each) => (
            <option>
              {each.name} ({placeName(each)})
            </option>
          ))}
        </select>
      </label>
      {kernel && <Kernel kernel={kernel} />}
    </>
  );
}

function annotations(kernels: KernelAnalysis[]): Omit<SourceProps, "findings"> {
  // A helper is inlined into many kernels. Its lines show what they cost in the costliest.
  const shares = kernels.flatMap(({ lines }) => {
    const most = greatest(lines.map((line) => total(line.perWorkItem)));
    return lines.map((line) => ({ ...line, heat: total(line.perWorkItem) / (most || 1) }));
  });
  const lines = byLine(shares.sort((a, b) => total(b.perWorkItem) - total(a.perWorkItem)));
  const accesses = byLine(kernels.flatMap((kernel) => kernel.accesses));
  const compiled = kernels.filter(({ assembly }) => assembly.length);
  const kernelAt = ({ file, line }: Place): KernelAnalysis | undefined =>
    compiled.findLast(
      (kernel) =>
        kernel.file === file &&
        kernel.line <= line &&
        kernel.assembly.some((each) => each.file === file && (each.line ?? 0) >= line),
    ) ??
    compiled.find(({ assembly }) =>
      assembly.some((each) => each.file === file && each.line === line),
    ) ??
    compiled.findLast((kernel) => kernel.file === file && kernel.line <= line) ??
    compiled[0];
  return {
    stops: kernels,
    heat: (at) => lines(at)[0]?.heat ?? 0,
    gutters: [
      {
        title: "Cost",
        origin: "modelled",
        help: "Instructions per work-item",
        cell: (at) =>
          lines(at)
            .slice(0, 1)
            .map((line) => (
              <Bar hot fraction={line.heat}>
                {compact(total(line.perWorkItem))}
              </Bar>
            )),
      },
      {
        title: "Traffic",
        origin: "modelled",
        help: "Transactions or bank passes per wave, against the ideal",
        cell: (at) => worst(accesses(at).map(excess), times, 1.9),
      },
    ],
    details: (at) => [
      ...lines(at)
        .slice(0, 1)
        .map(
          ({ perWorkItem }) =>
            `Per work-item: ${kinds.flatMap(([kind, name]) => (perWorkItem[kind] ? `${count(perWorkItem[kind])} ${name}` : [])).join(" · ")}`,
        ),
      ...accesses(at)
        .slice(0, 20)
        .map((access) => (
          <>
            <code>{access.array}</code> {kindOf(access)} with {stride(access)}
            {access.transactions !== undefined &&
              `: ${plural(access.transactions, "transaction")} per wave, against an ideal of ${access.idealTransactions ?? 1}`}
            .
          </>
        )),
    ],
    beside: (at, select) => {
      const kernel = kernelAt(at);
      return (
        kernel && <Assembly name={kernel.name} assembly={kernel.assembly} at={at} select={select} />
      );
    },
  };
}

function Channels({ kernels, channels, findings }: AnalyzeResult): VNode | null {
  const faults = findings
    .filter(({ rule, severity }) => rule.startsWith("channel-") && severity !== "hint")
    .flatMap((finding) => [finding, ...finding.notes]);
  const isFaulty = ({ file, line, column }: Place): boolean =>
    faults.some((at) => at.file === file && at.line === line && at.column === column);
  return channels.some(({ ends }) => ends.length) ? (
    <Card
      title="Kernels and channels"
      note={faults.length ? "A red channel is part of a finding." : undefined}
    >
      <ChannelGraph
        kernels={kernels}
        channels={channels}
        remarkOn={({ ends }) => ({ alert: ends.some(isFaulty) })}
      />
    </Card>
  ) : null;
}

export function analyzePage(result: AnalyzeResult): Page {
  const { files, kernels, findings, profile } = result;
  const verdicts = kernels.flatMap((kernel) => kernel.verdicts);
  const proved = verdicts.filter(({ status }) => status === "proved").length;
  const only = kernels.length === 1 ? kernels[0] : undefined;
  const summary = (): VNode => (
    <>
      <Banner
        tone={toneOf(findings)}
        title={findings.length ? `Found ${tally(findings)}` : "Found nothing wrong"}
      >
        <p>
          In {kernels.length ? plural(kernels.length, "kernel") : plural(files.length, "file")},
          without running anything.
          {verdicts.length > 0 &&
            ` Proved ${count(proved)} of ${plural(verdicts.length, "property", "properties")}.`}
        </p>
      </Banner>
      <Findings findings={findings} />
      <Channels {...result} />
      {only ? (
        <Kernel kernel={only} />
      ) : (
        <Table
          title="Kernels"
          origin="modelled"
          rows={kernels}
          columns={({ text, code, number, bar }) => [
            code("Kernel", (row) => row.name),
            place,
            bar("Instructions", (row) => total(row.cost.perWorkItem), compact),
            number("Registers", (row) => row.registers.vector),
            number("Local memory", (row) => row.localMemoryBytes, bytes),
            number("Occupancy", occupancyOf, percent),
            text(
              "Proved",
              (row) =>
                `${row.verdicts.filter(({ status }) => status === "proved").length} of ${row.verdicts.length}`,
            ),
          ]}
        />
      )}
    </>
  );
  return {
    kind: "Analysis",
    title:
      only?.name ?? (files.length === 1 ? baseName(files[0] ?? "") : plural(files.length, "file")),
    facts: [only && <Link to={only} />, profile.description || profile.name],
    tabs: [
      summaryTab(summary),
      kernels.length > 1 && { name: "Kernels", content: () => <Kernels kernels={kernels} /> },
      sourceTab({ findings, ...annotations(kernels) }),
    ],
  };
}
