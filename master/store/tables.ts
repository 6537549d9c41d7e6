import type { AccessTables } from "./schema/access.ts";
import type { ClusterTables } from "./schema/cluster.ts";
import type { DashboardTables } from "./schema/dashboard.ts";
import type { EventTables } from "./schema/events.ts";
import type { JobTables } from "./schema/jobs.ts";
import type { MineTables } from "./schema/mine.ts";
import type { MinionTables } from "./schema/minions.ts";
import type { ReactionTables } from "./schema/reactions.ts";
import type { RunTables } from "./schema/runs.ts";
import type { ScheduleTables } from "./schema/schedule.ts";
import type { VersionTables } from "./schema/version.ts";

/** A subject keeps its tables in a file of schema/, and is named here and in migrations.ts. */
export interface Tables
  extends AccessTables,
    ClusterTables,
    DashboardTables,
    EventTables,
    JobTables,
    MineTables,
    MinionTables,
    ReactionTables,
    RunTables,
    ScheduleTables,
    VersionTables {}
