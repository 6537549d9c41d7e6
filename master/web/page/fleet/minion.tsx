import type { MinionDetail } from "../../../api/v1/shapes/fleet.ts";
import { may } from "../data/client.ts";
import { SELDOM_MS, useResource } from "../data/resource.ts";
import { JobName, jobLink } from "../jobs/facts.tsx";
import { Tree } from "../parts/data.tsx";
import { Search } from "../parts/filters.tsx";
import { Fingerprint } from "../parts/names.tsx";
import { Card, Facts, Page } from "../parts/page.tsx";
import { Absent, usable } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Ago } from "../parts/time.tsx";
import { link, type Query } from "../shell/address.ts";
import { HighstateStatus, labelsOf, words } from "./facts.tsx";

const columns = (minion: string): Column<MinionDetail["jobs"][number]>[] => [
  { title: "Function", cell: (job) => <JobName job={job} minion={minion} /> },
  { title: "Result", width: 124, cell: ({ status }) => <Status is={status} /> },
  { title: "Started", width: 104, class: "muted end", cell: ({ started }) => <Ago time={started} /> },
];

function Grains({ grains, filter = "" }: { grains: Record<string, unknown>; filter?: string }) {
  const matching = Object.entries(grains)
    .filter((grain) =>
      words(...grain)
        .toLowerCase()
        .includes(filter.toLowerCase()),
    )
    .sort(([a], [b]) => a.localeCompare(b));
  return (
    <Card title="Grains" aside={<Search name="grain" label="Filter the grains" />}>
      <div class="padded">
        {matching.length ? (
          <Tree value={Object.fromEntries(matching)} />
        ) : (
          <p class="muted">{filter ? "No grain matches." : "There are none to show."}</p>
        )}
      </div>
    </Card>
  );
}

export function MinionPage({ id, query }: { id: string; query: Query }) {
  const resource = useResource("getMinion", { id }, { every: SELDOM_MS });
  const detail = usable(resource);
  if (!detail) return <Absent title={id} under="fleet" failure={resource.failure} />;

  const { minion, fingerprint, jobs } = detail;
  const { grains, highstate, address } = minion;
  const facts = {
    System: words(grains.os, grains.osrelease),
    Address: address && <code>{address}</code>,
    Saltern: words(grains.saltern_version),
    Labels: words(labelsOf(minion)),
  };
  const allJobs = may("readJobs") && (
    <a class="link" href={link(["jobs"], { minion: id })}>
      All its jobs
    </a>
  );
  return (
    <Page
      title={id}
      under="fleet"
      status={<Status is={minion.connected ? "connected" : "away"} look="pill" />}
      about={<Facts of={facts} />}
    >
      <div class="columns">
        <div class="stack">
          <Card
            title="Last highstate"
            aside={
              highstate && (
                <a class="link" href={jobLink(highstate.jid, id)}>
                  Its states
                </a>
              )
            }
          >
            <p class="padded inline">
              <HighstateStatus of={highstate} />
              <span class="muted">{highstate && <Ago time={highstate.time} />}</span>
            </p>
          </Card>
          <Card title="Latest jobs" aside={allJobs}>
            {jobs.length ? (
              <Table label="Latest jobs" columns={columns(id)} rows={jobs} keyOf={({ jid }) => jid} />
            ) : (
              <p class="padded muted">None yet</p>
            )}
          </Card>
          {fingerprint && (
            <Card title="Key fingerprint">
              <p class="padded">
                <Fingerprint of={fingerprint} />
              </p>
            </Card>
          )}
        </div>
        <Grains grains={grains} filter={query.grain} />
      </div>
    </Page>
  );
}
