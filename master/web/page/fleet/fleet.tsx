import { useState } from "preact/hooks";
import type { Minion } from "../../../api/v1/shapes/fleet.ts";
import type { Query as RouteQuery } from "../../../api/v1/shapes/routes.ts";
import { SELDOM_MS, useResource } from "../data/resource.ts";
import { Choices, choice, Search } from "../parts/filters.tsx";
import { Listing } from "../parts/listing.tsx";
import { Page } from "../parts/page.tsx";
import { Blank, usable } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { type Column, RowLink, Table } from "../parts/table.tsx";
import { Ago } from "../parts/time.tsx";
import { link, type Query } from "../shell/address.ts";
import { HighstateStatus, labelsOf, words } from "./facts.tsx";

const SHOWN = ["all", "connected", "away", "failed"] as const;
const USUAL_GRAINS = ["os", "osrelease", "roles"];
const NO_GRAINS = ",";
const PAGE = 20_000;
/** Grains are asked for two blocks of rows at a time. */
const BLOCK = 200;
const GRAINS_EVERY_MS = 30_000;

const USUAL_COLUMNS: Column<Minion>[] = [
  { title: "System", class: "roomy-only muted", cell: ({ grains }) => words(grains.os, grains.osrelease) },
  {
    title: "Roles and labels",
    class: "roomy-only muted",
    cell: (minion) => words(minion.grains.roles, labelsOf(minion)),
  },
];

const grainColumn = (name: string): Column<Minion> => ({ title: name, cell: ({ grains }) => words(grains[name]) });

const columnsOf = (grains: readonly string[]): Column<Minion>[] => [
  { title: "Minion", cell: ({ id }) => <RowLink href={link(["fleet", id])}>{id}</RowLink> },
  { title: "Presence", width: 132, cell: ({ connected }) => <Status is={connected ? "connected" : "away"} /> },
  ...(grains.length ? grains.map(grainColumn) : USUAL_COLUMNS),
  {
    title: "Last highstate",
    width: 170,
    class: "wide-only",
    cell: ({ highstate }) => <HighstateStatus of={highstate} />,
  },
  {
    title: "When",
    width: 104,
    class: "roomy-only muted end",
    cell: ({ highstate }) => highstate && <Ago time={highstate.time} />,
  },
];

interface ListProps {
  readonly items: readonly Minion[];
  /** What gave the items. */
  readonly query: RouteQuery<"listMinions">;
  readonly named?: string;
}

/** The master keeps grains sealed, and opening all of a large fleet's would stall it. So only those near the screen are asked for. */
function Minions({ items, query, named }: ListProps) {
  const [block, setBlock] = useState(0);
  const chosen = [...new Set(named?.match(/[^\s,]+/g))];
  const cursor = items[block * BLOCK - 1]?.id ?? query.cursor;
  const near = { ...query, cursor, limit: 2 * BLOCK, grains: (chosen.length ? chosen : USUAL_GRAINS).join(",") };
  const { data } = useResource("listMinions", { query: near }, { every: GRAINS_EVERY_MS, version: items.length });
  const grains = new Map(data?.items.map((minion) => [minion.id, minion.grains]));
  const columns = columnsOf(chosen).map((column) => ({
    ...column,
    cell: (minion: Minion) => column.cell({ ...minion, grains: grains.get(minion.id) ?? {} }),
  }));
  return (
    <Table
      label="Minions"
      columns={columns}
      rows={items}
      keyOf={({ id }) => id}
      onRest={(first) => setBlock(Math.floor(first / BLOCK))}
    />
  );
}

export function FleetPage({ query: { target, show: given, grains: named, cursor } }: { query: Query }) {
  const chosen = choice(SHOWN, given);
  const show = chosen === "all" ? undefined : chosen;
  const query = { target, show, cursor, grains: NO_GRAINS, limit: PAGE };
  const fleet = useResource("listMinions", { query }, { every: SELDOM_MS });
  const none =
    target || show ? (
      <Blank icon="search" title="No minion matches">
        A target is a glob such as <code>web*</code>, or a compound such as <code>G@os:Debian and not db*</code>.
      </Blank>
    ) : (
      <Blank icon="fleet" title="No minions yet">
        Start <code>minion serve</code> on a server, and accept its key. It then shows here.
      </Blank>
    );
  return (
    <Page title="Fleet">
      <div class="inline">
        <Search
          name="target"
          label="Target"
          hint="Target, such as web* and G@os:Debian"
          invalid={fleet.failure?.status === 400}
        />
        <Choices name="show" values={SHOWN} chosen={chosen} counts={usable(fleet)?.counts} />
        <Search name="grains" label="Grains to show" minor />
      </div>
      <Listing from={fleet} none={none} byName>
        {(items) => <Minions items={items} query={query} named={named} />}
      </Listing>
    </Page>
  );
}
