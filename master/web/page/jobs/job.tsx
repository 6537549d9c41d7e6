import { OFTEN_MS, useResource } from "../data/resource.ts";
import { User } from "../parts/names.tsx";
import { Card, Facts, Page } from "../parts/page.tsx";
import { MinionFilter, Results } from "../parts/results.tsx";
import { Absent, usable } from "../parts/states.tsx";
import { Ago } from "../parts/time.tsx";
import { link, type Query } from "../shell/address.ts";
import { argumentsOf, JobStatus, TargetText } from "./facts.tsx";

export function JobPage({ id, query: { minion } }: { id: string; query: Query }) {
  const resource = useResource(
    "getJob",
    { id, query: { minion } },
    { every: ({ job }) => job.counts.running > 0 && OFTEN_MS },
  );
  const detail = usable(resource);
  if (!detail) return <Absent title={`Job ${id}`} under="jobs" failure={resource.failure} />;

  const { job, results, total } = detail;
  const given = argumentsOf(job.call);
  const facts = {
    Job: <code>{id}</code>,
    Target: <TargetText target={job.target} />,
    By: <User name={job.user} />,
    Started: <Ago time={job.started} />,
  };
  const toRun = job.isRun && (
    <a class="button" href={link(["runs", id])}>
      Open the run
    </a>
  );
  return (
    <Page
      title={job.call.function}
      under="jobs"
      status={<JobStatus job={job} look="pill" />}
      about={<Facts of={facts} />}
      actions={toRun}
    >
      {given && (
        <Card title="Arguments">
          <pre class="comment">{given}</pre>
        </Card>
      )}
      <Card title="Minions" aside={<MinionFilter />}>
        <Results results={results} total={total} inJob />
      </Card>
    </Page>
  );
}
