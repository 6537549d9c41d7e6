import type { Reaction } from "../../../api/v1/shapes/jobs.ts";
import { containing } from "../data/glob.ts";
import { OFTEN_MS, useResource } from "../data/resource.ts";
import { Choices, choice, Search } from "../parts/filters.tsx";
import { Listing } from "../parts/listing.tsx";
import { Page } from "../parts/page.tsx";
import { Blank } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { type Column, RowLink, Table } from "../parts/table.tsx";
import { Ago } from "../parts/time.tsx";
import { link, type Query } from "../shell/address.ts";

const STATUSES = ["all", "running", "failed", "lost", "braked"] as const;

const COLUMNS: Column<Reaction>[] = [
  { title: "Event", cell: ({ id, tag }) => <RowLink href={link(["reactions", id])}>{tag}</RowLink> },
  { title: "Reactor file", class: "roomy-only muted", cell: ({ source }) => <code>{source}</code> },
  { title: "Status", width: 132, cell: ({ status }) => <Status is={status} /> },
  { title: "Started", width: 104, class: "wide-only muted end", cell: ({ started }) => <Ago time={started} /> },
];

export function ReactionsPage({ query: { tag, status: given, cursor } }: { query: Query }) {
  const chosen = choice(STATUSES, given);
  const status = chosen === "all" ? undefined : chosen;
  const reactions = useResource(
    "listReactions",
    { query: { tag: containing(tag), status, cursor } },
    { every: OFTEN_MS },
  );
  const none = (
    <Blank icon="reactions" title={tag || status ? "No reaction matches" : "No reactions yet"}>
      The master's option <code>reactor</code> maps events to reactor files. Each time one fires, it shows here with
      what it started.
    </Blank>
  );
  return (
    <Page title="Reactions">
      <div class="inline">
        <Search name="tag" label="Filter by tag" />
        <Choices name="status" values={STATUSES} chosen={chosen} />
      </div>
      <Listing from={reactions} none={none}>
        {(items) => <Table label="Reactions" columns={COLUMNS} rows={items} keyOf={({ id }) => id} />}
      </Listing>
    </Page>
  );
}
