import type { VNode } from "preact";
import type { SanitizeResult } from "protocol";
import { bytes, count, duration, plural } from "../format";
import { Banner, Figures } from "../parts/blocks";
import { Findings, tally, toneOf } from "../parts/findings";
import type { Page } from "../parts/shell";
import { Table, place } from "../parts/table";
import { sourceTab } from "../source/source";
import { summaryTab } from "./basic";
import { Assumed, launchHeading, launchTab, outputsTab } from "./launch";

function Summary({ result }: { result: SanitizeResult }): VNode {
  const { findings, unchecked } = result;
  const found = findings.length ? `Found ${tally(findings)}` : "Found no fault in this launch";
  const tone = toneOf(findings);
  return (
    <>
      <Banner
        tone={tone === "good" && unchecked.length ? "warn" : tone}
        title={
          unchecked.length
            ? `${found}; ${plural(unchecked.length, "place")} could not be checked`
            : found
        }
      >
        <p>Checked for {result.checked.join(", ")}.</p>
        <Assumed assumed={result.assumed} />
      </Banner>
      <Figures
        figures={[
          {
            label: "Findings",
            value: count(findings.length),
            origin: "counted",
            detail: "repeats are folded",
          },
          {
            label: "Checking time",
            value: duration(result.checkedNs),
            origin: "measured",
            detail: `${duration(result.deviceNs)} on the device`,
          },
          {
            label: "Shadow memory",
            value: bytes(result.shadowBytes),
            origin: "counted",
            detail: plural(result.passes, "pass", "passes"),
          },
        ]}
      />
      <Findings findings={findings} />
      <Table
        title="Not checked"
        rows={unchecked}
        columns={({ text }) => [place, text("Why", (row) => row.message)]}
      />
    </>
  );
}

export function sanitizePage(result: SanitizeResult): Page {
  const { findings, definition } = result;
  return {
    kind: "Sanitize",
    ...launchHeading(result),
    tabs: [
      summaryTab(() => <Summary result={result} />),
      sourceTab({ findings, stops: findings.length ? [] : [definition] }),
      outputsTab(result),
      launchTab(result),
    ],
  };
}
