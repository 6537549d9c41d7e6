import type { RunView } from "../../../api/v1/shapes/runs.ts";
import { SELDOM_MS, useResource } from "../data/resource.ts";
import { useFollowed } from "../data/stream.ts";
import { User } from "../parts/names.tsx";
import { Card, Facts, Page } from "../parts/page.tsx";
import { Absent, Blank, Notice, usable } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { Ago, Took } from "../parts/time.tsx";
import type { Query } from "../shell/address.ts";
import { isResumable, RunActions } from "./actions.tsx";
import { Cause } from "./cause.tsx";
import { Graph } from "./graph.tsx";
import { mostTelling, outline, standingOf, updated } from "./model.ts";
import { StepCard } from "./step.tsx";
import { Timeline } from "./timeline.tsx";

function Steps({ view, query }: { view: RunView; query: Query }) {
  const { run, errors } = view;
  const placed = outline(view.steps);
  const steps = placed.map(({ step }) => step);
  const selected = steps.find(({ key }) => key === query.step) ?? mostTelling(steps);
  if (!selected) {
    const isLive = run.status === "running";
    return errors.length ? null : (
      <div class="card">
        <Blank icon={isLive ? "running" : "runs"} title={isLive ? "Getting ready" : "No steps"}>
          {isLive ? "The steps appear once the orchestration is rendered." : "This run ended without any."}
        </Blank>
      </div>
    );
  }
  // A step that a failure or a cancel kept from starting has no time of its end.
  const ended = steps.filter((step) => step.ended || step.status === "blocked").length;
  return (
    <>
      <Card title="Steps" aside={<span class="muted figure">{`${ended} of ${steps.length} ended`}</span>}>
        <Graph steps={steps} selected={selected.key} />
        <Timeline run={run} placed={placed} selected={selected.key} />
      </Card>
      <StepCard key={selected.key} run={run} step={selected} query={query} />
    </>
  );
}

export function RunPage({ id, query }: { id: string; query: Query }) {
  // One that failed is looked at now and then, since somebody else may resume it.
  const resource = useResource("getRun", { id }, { every: ({ run }) => isResumable(run) && SELDOM_MS });
  const view = useFollowed("followRun", usable(resource), {
    isOn: resource.data?.run.status === "running",
    after: ({ cursor }) => ({ id, query: { after: cursor } }),
    fold: (before, updates) => updates.reduce(updated, before),
  });
  if (!view) return <Absent title={`Run ${id}`} under="runs" failure={resource.failure} />;

  const { run, call, steps } = view;
  const isIdle = run.status === "running" && !steps.some(({ started }) => started);
  const news = isIdle && view.lines.at(-1)?.text;
  const facts = {
    Run: <code>{run.id}</code>,
    By: <User name={run.user} />,
    Started: <Ago time={run.started} />,
    [run.ended ? "Took" : "So far"]: <Took {...run} />,
    Mode: call.kwargs.test === true && "Dry run",
    Cancelled: run.cancel,
  };
  return (
    <Page
      title={run.title}
      under="runs"
      status={<Status is={standingOf(run)} look="pill" />}
      about={<Facts of={facts} />}
      actions={<RunActions run={run} />}
    >
      <Cause view={view} />
      {news && <Notice tone="busy">{news}</Notice>}
      <Steps view={view} query={query} />
    </Page>
  );
}
