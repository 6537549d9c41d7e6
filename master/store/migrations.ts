import { createAccess } from "./schema/access.ts";
import { createCluster } from "./schema/cluster.ts";
import { createDashboard } from "./schema/dashboard.ts";
import { createEvents } from "./schema/events.ts";
import { createJobs } from "./schema/jobs.ts";
import { createMine } from "./schema/mine.ts";
import { createMinions } from "./schema/minions.ts";
import { createReactions } from "./schema/reactions.ts";
import { createRuns } from "./schema/runs.ts";
import { createSchedule } from "./schema/schedule.ts";
import type { Change } from "./store.ts";

/** A store's version is the number of these that it has had. One that was released never changes. */
export const MIGRATIONS: readonly (readonly Change[])[] = [
  [createMinions, createJobs, createEvents, createRuns, createReactions, createMine, createSchedule],
  [createCluster],
  [createAccess, createDashboard],
];
