// The dashboard's sections: the navigation, the shortcuts and the addresses all come from this table.
import type { ComponentChildren } from "preact";
import type { Abilities } from "../../../api/v1/shapes/session.ts";
import { may } from "../data/client.ts";
import { EventsPage } from "../events/events.tsx";
import { ReactionPage } from "../events/reaction.tsx";
import { ReactionsPage } from "../events/reactions.tsx";
import { FleetPage } from "../fleet/fleet.tsx";
import { KeysPage } from "../fleet/keys.tsx";
import { MinionPage } from "../fleet/minion.tsx";
import { JobPage } from "../jobs/job.tsx";
import { JobsPage } from "../jobs/jobs.tsx";
import type { IconName } from "../parts/icon.tsx";
import { NewRunPage } from "../runs/new-run.tsx";
import { RunPage } from "../runs/run.tsx";
import { RunsPage } from "../runs/runs.tsx";
import type { Query } from "./address.ts";

export interface Section {
  /** The first part of its addresses, and the name of its icon. */
  readonly name: IconName;
  /** What follows `g` to go there. */
  readonly key: string;
  readonly needs?: keyof Abilities;
  list(query: Query): ComponentChildren;
  one?(id: string, query: Query): ComponentChildren;
}

export const SECTIONS: readonly Section[] = [
  {
    name: "runs",
    key: "r",
    needs: "readRuns",
    list: (query) => <RunsPage query={query} />,
    one: (id, query) => (id === "new" ? <NewRunPage query={query} /> : <RunPage id={id} query={query} />),
  },
  {
    name: "fleet",
    key: "f",
    list: (query) => <FleetPage query={query} />,
    one: (id, query) => <MinionPage id={id} query={query} />,
  },
  { name: "keys", key: "k", needs: "readKeys", list: (query) => <KeysPage query={query} /> },
  {
    name: "jobs",
    key: "j",
    needs: "readJobs",
    list: (query) => <JobsPage query={query} />,
    one: (id, query) => <JobPage id={id} query={query} />,
  },
  { name: "events", key: "e", needs: "readEvents", list: (query) => <EventsPage query={query} /> },
  {
    name: "reactions",
    key: "a",
    needs: "readReactions",
    list: (query) => <ReactionsPage query={query} />,
    one: (id) => <ReactionPage id={id} />,
  },
];

export const allowedSections = (): Section[] => SECTIONS.filter(({ needs }) => !needs || may(needs));

export const home = (): string => allowedSections()[0]?.name ?? "fleet";
