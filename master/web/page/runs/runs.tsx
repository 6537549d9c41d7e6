import { type Run, RunStatus } from "../../../api/v1/shapes/runs.ts";
import { may } from "../data/client.ts";
import { OFTEN_MS, useResource } from "../data/resource.ts";
import { Choices, choice } from "../parts/filters.tsx";
import { Icon } from "../parts/icon.tsx";
import { Listing } from "../parts/listing.tsx";
import { User } from "../parts/names.tsx";
import { Page } from "../parts/page.tsx";
import { Blank } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { type Column, RowLink, Table } from "../parts/table.tsx";
import { Ago, Took } from "../parts/time.tsx";
import { link, type Query } from "../shell/address.ts";
import { standingOf } from "./model.ts";

const STATUSES = ["all", ...RunStatus.options] as const;

const COLUMNS: Column<Run>[] = [
  { title: "Orchestration", cell: (run) => <RowLink href={link(["runs", run.id])}>{run.title}</RowLink> },
  { title: "Status", width: 120, cell: (run) => <Status is={standingOf(run)} /> },
  { title: "Run", width: 190, class: "roomy-only muted", cell: (run) => <code>{run.id}</code> },
  { title: "By", width: 130, class: "roomy-only muted", cell: (run) => <User name={run.user} /> },
  { title: "Took", width: 110, class: "wide-only muted end", cell: (run) => <Took {...run} /> },
  { title: "Started", width: 104, class: "muted end", cell: (run) => <Ago time={run.started} /> },
];

export function RunsPage({ query: { status: given, cursor } }: { query: Query }) {
  const chosen = choice(STATUSES, given);
  const status = chosen === "all" ? undefined : chosen;
  const runs = useResource("listRuns", { query: { status, cursor } }, { every: OFTEN_MS });
  const start = (may("startRuns") || may("planRuns")) && (
    <a class="button primary" href={link(["runs", "new"])}>
      <Icon name="plus" />
      New run
    </a>
  );
  const none = (
    <Blank icon="runs" title={status ? `No ${status} runs` : "No runs yet"}>
      An orchestration shows here as it runs, whether it was started from this page, from CI or by{" "}
      <code>master orch</code>.
    </Blank>
  );
  return (
    <Page title="Runs" actions={start}>
      <div class="inline">
        <Choices name="status" values={STATUSES} chosen={chosen} />
      </div>
      <Listing from={runs} none={none}>
        {(items) => <Table label="Runs" columns={COLUMNS} rows={items} keyOf={({ id }) => id} />}
      </Listing>
    </Page>
  );
}
