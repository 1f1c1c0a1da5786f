import type { VNode } from "preact";
import type { BuildResult, Device, DevicesResult, DoctorResult, Failure } from "protocol";
import type { AnyResult } from "../data";
import { deviceProperties } from "../device";
import { baseName, bytes, capitalized, duration, plural } from "../format";
import { Banner, Card, Log, Properties } from "../parts/blocks";
import { FailureView, Findings, tally, toneOf } from "../parts/findings";
import type { Page, Tab } from "../parts/shell";
import { Table } from "../parts/table";
import { sourceTab } from "../source/source";

export const summaryTab = (content: Tab["content"]): Tab => ({ name: "Summary", content });

export function DeviceCard({ device }: { device: Device }): VNode {
  return (
    <Card title={device.name} half>
      <Properties rows={deviceProperties(device)} />
      <details>
        <summary>{plural(device.extensions.length, "extension")}</summary>
        <pre class="log">{device.extensions.join("\n")}</pre>
      </details>
    </Card>
  );
}

export function failurePage(failure: Failure): Page {
  return {
    kind: "Failed",
    title: capitalized(failure.step),
    facts: [],
    tabs: [
      summaryTab(() => <FailureView failure={failure} />),
      sourceTab({ findings: failure.findings }),
    ],
  };
}

/** For a result that has no page of its own, or that its page could not read. */
export function plainPage(result: AnyResult, error?: unknown): Page {
  const summary = (): VNode => (
    <>
      {error instanceof Error && (
        <Banner tone="bad" title="This result is incomplete">
          {error.message}. Run the command again with this version of clscope.
        </Banner>
      )}
      <Log title="Result" text={JSON.stringify(result, null, 2)} />
    </>
  );
  return { kind: "Result", title: String(result.method), facts: [], tabs: [summaryTab(summary)] };
}

export function buildPage({ device, programs, findings }: BuildResult): Page {
  const built = programs.every(({ succeeded }) => succeeded);
  const summary = (): VNode => (
    <>
      <Banner
        tone={built ? toneOf(findings) : "bad"}
        title={built ? "The driver built it" : "The build failed"}
      >
        {tally(findings)}
      </Banner>
      <Findings findings={findings} />
      {programs.map(({ file, kernels, log, buildNs, reused }) => (
        <>
          <Table
            title={`Kernels of ${baseName(file)}`}
            note={`As the driver reports them. ${reused ? "It still had this program" : `The build took ${duration(buildNs)}`}.`}
            rows={kernels}
            columns={({ code, number }) => [
              code("Kernel", (row) => row.name),
              number("Largest work-group", (row) => row.maxWorkGroupSize),
              number("Preferred multiple", (row) => row.preferredMultiple),
              number("Local memory", (row) => row.localMemoryBytes, bytes),
              number("Private memory", (row) => row.privateMemoryBytes, bytes),
            ]}
          />
          <Log title={`The driver's log for ${baseName(file)}`} text={log} />
        </>
      ))}
    </>
  );
  return {
    kind: "Build",
    title:
      programs.length === 1
        ? baseName(programs[0]?.file ?? "")
        : plural(programs.length, "program"),
    facts: [device.name],
    tabs: [summaryTab(summary), sourceTab({ findings })],
  };
}

export function devicesPage({ platforms, problems }: DevicesResult): Page {
  const devices = platforms.flatMap((platform) => platform.devices);
  const summary = (): VNode => (
    <>
      {problems.map((problem) => (
        <FailureView failure={problem} tone="warn" />
      ))}
      {devices.map((device) => (
        <DeviceCard device={device} />
      ))}
    </>
  );
  return {
    kind: "Devices",
    title: plural(devices.length, "device"),
    facts: platforms.map(({ name }) => name),
    tabs: [summaryTab(summary)],
  };
}

export function doctorPage({ steps, error, problems }: DoctorResult): Page {
  const summary = (): VNode => (
    <>
      {error ? (
        <FailureView failure={error} />
      ) : (
        <Banner tone="good" title="Every step passed, from here to a timed kernel" />
      )}
      <Card title="Steps">
        <ol class="steps">
          {steps.map(({ name, saw }) => (
            <li class="good">
              <b>{capitalized(name)}</b> <span>{saw}</span>
            </li>
          ))}
          {error && (
            <li class="bad">
              <b>{capitalized(error.step)}</b> <span>{error.cause}</span>
            </li>
          )}
        </ol>
      </Card>
      {problems.map((problem) => (
        <FailureView failure={problem} tone="warn" />
      ))}
    </>
  );
  return {
    kind: "Doctor",
    title: error ? "A step failed" : "All is well",
    facts: [],
    tabs: [summaryTab(summary)],
  };
}
