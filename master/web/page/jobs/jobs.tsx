import type { Job } from "../../../api/v1/shapes/jobs.ts";
import { containing } from "../data/glob.ts";
import { OFTEN_MS, useResource } from "../data/resource.ts";
import { Search } from "../parts/filters.tsx";
import { Listing } from "../parts/listing.tsx";
import { User } from "../parts/names.tsx";
import { Page } from "../parts/page.tsx";
import { Blank } from "../parts/states.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Ago } from "../parts/time.tsx";
import { type Query, varied } from "../shell/address.ts";
import { JobName, JobStatus, TargetText } from "./facts.tsx";

const COLUMNS: Column<Job>[] = [
  {
    title: "Function",
    cell: (job) => <JobName job={job} />,
  },
  { title: "Target", width: 170, class: "roomy-only", cell: ({ target }) => <TargetText target={target} /> },
  { title: "Result", width: 160, cell: (job) => <JobStatus job={job} /> },
  { title: "By", width: 110, class: "roomy-only muted", cell: ({ user }) => <User name={user} /> },
  { title: "Started", width: 104, class: "wide-only muted end", cell: ({ started }) => <Ago time={started} /> },
];

export function JobsPage({ query: { function: name, minion, cursor } }: { query: Query }) {
  const jobs = useResource("listJobs", { query: { function: containing(name), minion, cursor } }, { every: OFTEN_MS });
  const none = (
    <Blank icon="jobs" title={name || minion ? "No job matches" : "No jobs yet"}>
      Each call on minions is a job, such as <code>master exec '*' test.ping</code>.
    </Blank>
  );
  return (
    <Page title="Jobs">
      <div class="inline">
        <Search name="function" label="Filter by function" />
        {minion && (
          <a class="button" href={varied({ minion: undefined, cursor: undefined })} title="Remove this filter">
            Only on {minion} ×
          </a>
        )}
      </div>
      <Listing from={jobs} none={none}>
        {(items) => <Table label="Jobs" columns={COLUMNS} rows={items} keyOf={({ jid }) => jid} />}
      </Listing>
    </Page>
  );
}
