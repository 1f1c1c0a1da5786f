import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Failure, Finding } from "protocol";
import { textAt, type Place } from "../data";
import { groupBy, plural } from "../format";
import { highlighted } from "../source/highlight";
import { Banner, Log, Properties, prose, type Tone } from "./blocks";
import { Link } from "./link";
import { More, Table, place } from "./table";

const severities = ["error", "warning", "hint"] as const;

export function toneOf(findings: Finding[]): Tone {
  if (findings.some(({ severity }) => severity === "error")) return "bad";
  return findings.some(({ severity }) => severity === "warning") ? "warn" : "good";
}

/** Such as "2 errors, 1 hint". */
export function tally(findings: Finding[]): string {
  const groups = groupBy(findings, ({ severity }) => severity);
  return severities
    .flatMap((severity) =>
      groups.has(severity) ? plural(groups.get(severity)?.length ?? 0, severity) : [],
    )
    .join(", ");
}

export function Excerpt({ at }: { at: Place }): VNode {
  return (
    <div class="excerpt">
      <Link to={at} />
      <code>{highlighted(textAt(at))}</code>
    </div>
  );
}

function List({ findings }: { findings: Finding[] }): VNode {
  const [shown, setShown] = useState(50);
  return (
    <>
      {findings.slice(0, shown).map((finding) => (
        <article class={`finding ${finding.severity}`}>
          <p>
            <span class="severity">{finding.severity}</span> {prose(finding.message)}{" "}
            <span class="rule">{finding.rule}</span>
          </p>
          <Excerpt at={finding} />
          {finding.notes.map((note) => (
            <div class="witness">
              <p>{prose(note.message)}</p>
              {(note.file !== finding.file || note.line !== finding.line) && <Excerpt at={note} />}
            </div>
          ))}
          {finding.fixes.map(({ title }) => (
            <p class="witness">Fix: {title}</p>
          ))}
        </article>
      ))}
      <More shown={shown} total={findings.length} onShow={setShown} />
    </>
  );
}

export function Findings({
  findings,
  title = "Findings",
}: {
  findings: Finding[];
  title?: string;
}): VNode {
  const worstFirst = severities.flatMap((wanted) =>
    findings.filter(({ severity }) => severity === wanted),
  );
  return (
    <Table
      title={title}
      rows={worstFirst}
      chart={<List findings={worstFirst} />}
      chartName="List"
      columns={({ text }) => [
        text("Severity", (row) => row.severity),
        text("Rule", (row) => row.rule),
        place,
        text("Message", (row) => row.message),
      ]}
    />
  );
}

export function FailureView({ failure, tone = "bad" }: { failure: Failure; tone?: Tone }): VNode {
  return (
    <>
      <Banner tone={tone} title={failure.cause}>
        <Properties
          rows={[
            ["Step", failure.step],
            ["Fix", failure.fix],
          ]}
        />
      </Banner>
      <Findings findings={failure.findings} />
      <Log title="Log" text={failure.log} />
    </>
  );
}
