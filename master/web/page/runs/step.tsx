// The chosen step: its nodes if it is a rollout, what its minions answered, and its log.
import type { Run, Step } from "../../../api/v1/shapes/runs.ts";
import { OFTEN_MS, useResource } from "../data/resource.ts";
import { Fold, Some, Tree } from "../parts/data.tsx";
import { clock, counted } from "../parts/format.ts";
import { Card, Facts } from "../parts/page.tsx";
import { MinionFilter, Results } from "../parts/results.tsx";
import { Loaded } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { Took } from "../parts/time.tsx";
import { type Query, varied } from "../shell/address.ts";
import { sourceOf } from "./model.ts";
import { Rollout } from "./rollout.tsx";

export const stepLink = (key: string): string => varied({ step: key, minion: undefined });

export const showStep = (): void => document.getElementById("step")?.scrollIntoView();

function Answers({ run, step, minion }: { run: Run; step: Step; minion?: string }) {
  const renewal = { every: step.ended ? undefined : OFTEN_MS, version: step.ended };
  const detail = useResource("getStep", { id: run.id, query: { key: step.key, minion } }, renewal);
  if (detail.data?.changes !== undefined) {
    return (
      <Card title="Changes">
        <div class="padded">
          <Tree value={detail.data.changes} />
        </div>
      </Card>
    );
  }
  if (!minion && !step.counts && !detail.data?.total && !detail.failure) return null;
  return (
    <Card title="Minions" aside={<MinionFilter />}>
      <Loaded from={detail}>{({ results, total }) => <Results results={results} total={total} />}</Loaded>
    </Card>
  );
}

function Log({ lines }: Pick<Step, "lines">) {
  const head = (
    <>
      <strong>Log</strong>
      <span class="muted">{counted(lines.length, "line")}</span>
    </>
  );
  return (
    <div class="card">
      <Fold head={head}>
        <Some of={lines}>
          {(some) => <pre>{some.map(({ time, text }) => `${clock(time)}  ${text}`).join("\n")}</pre>}
        </Some>
      </Fold>
    </div>
  );
}

function remarkOn({ status, comment, nodes, lines, ended }: Step): string | undefined {
  // A rollout's comment repeats its nodes' outcomes, but for the first line of one that stopped.
  if (nodes?.length) return status === "failed" ? comment.split("\n")[0] : undefined;
  if (ended) return comment || "It left no comment.";
  return status === "waiting" ? "It has not started." : (lines.at(-1)?.text ?? "It is under way.");
}

export function StepCard({ run, step, query }: { run: Run; step: Step; query: Query }) {
  const { id, status, nodes, lines, started } = step;
  const remark = remarkOn(step);
  const heading = (
    <div class="inline">
      <h2>{id}</h2>
      <Status is={status} look="pill" />
    </div>
  );
  const facts = {
    Function: <code>{step.function}</code>,
    Source: step.file && <code>{sourceOf(step)}</code>,
    [step.ended ? "Took" : "So far"]: started && <Took {...step} />,
  };
  return (
    <div id="step" class="stack">
      <Card title="Step" heading={heading} aside={<Facts of={facts} />}>
        {remark && <p class="comment">{remark}</p>}
        {!!nodes?.length && <Rollout step={step.key} nodes={nodes} minion={query.minion} />}
      </Card>
      {started && <Answers run={run} step={step} minion={query.minion} />}
      {lines.length > 0 && <Log lines={lines} />}
    </div>
  );
}
