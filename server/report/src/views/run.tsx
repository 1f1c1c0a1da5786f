import type { VNode } from "preact";
import type { RunResult } from "protocol";
import { duration } from "../format";
import { Banner, Figures, Remarks } from "../parts/blocks";
import { Findings, toneOf } from "../parts/findings";
import type { Page } from "../parts/shell";
import { sourceTab } from "../source/source";
import { summaryTab } from "./basic";
import {
  Assumed,
  Outputs,
  Steps,
  TimingChart,
  launchHeading,
  launchTab,
  timeFigure,
  transferFigure,
  wrongOutputs,
} from "./launch";

function Summary({ result }: { result: RunResult }): VNode {
  const { time, outputs, findings } = result;
  const wrong = wrongOutputs(outputs).map(({ name }) => name);
  const checked = outputs.some(({ comparison }) => comparison);
  const ran = `Ran in ${duration(time.medianNs)}`;
  const tone = toneOf(findings);
  return (
    <>
      <Banner
        tone={wrong.length ? "bad" : tone === "good" && !checked ? "info" : tone}
        origin={time.origin}
        title={
          wrong.length
            ? `${ran}, with wrong values in ${wrong.join(", ")}`
            : checked
              ? `${ran}, with the expected outputs`
              : ran
        }
      >
        <Assumed assumed={result.assumed} />
      </Banner>
      <Figures
        figures={[
          timeFigure(time),
          {
            label: "Fastest",
            value: duration(time.minNs),
            origin: time.origin,
            detail: `slowest ${duration(time.maxNs)}`,
          },
          {
            label: "Wait to start",
            value: duration(time.queuedNs + time.submittedNs),
            origin: time.origin,
            detail: "from being queued",
          },
          transferFigure("Upload", time.uploadBytes, time.uploadNs),
          transferFigure("Download", time.downloadBytes, time.downloadNs),
        ]}
      />
      <Findings findings={findings} />
      <Remarks title="Bear in mind" remarks={result.caveats} />
      <Steps result={result} />
      <TimingChart time={time} />
      <Outputs {...result} />
    </>
  );
}

export function runPage(result: RunResult): Page {
  return {
    kind: "Run",
    ...launchHeading(result),
    tabs: [
      summaryTab(() => <Summary result={result} />),
      sourceTab({ findings: result.findings, stops: [result.definition] }),
      launchTab(result),
    ],
  };
}
