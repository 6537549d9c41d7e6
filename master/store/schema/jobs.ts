import type { Reply } from "../../../shared/functions/fleet.ts";
import type { Change } from "../store.ts";

export interface JobTables {
  /** `request` is sealed. `owner` is the member of a cluster that gives its verdicts. */
  jobs: {
    jid: string;
    function: string;
    started: number;
    request: Uint8Array;
    stop: "cancel" | "kill" | null;
    owner: string | null;
  };
  /** One for each minion of a job. `verdict` is set once. `reply` and `late`, an answer after the verdict, are sealed. */
  dispatches: {
    jid: string;
    minion: string;
    verdict: Reply["status"] | null;
    reply: Uint8Array | null;
    late: Uint8Array | null;
  };
}

export const createJobs: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("jobs")
    .addColumn("jid", "text", (column) => column.primaryKey())
    .addColumn("function", "text", (column) => column.notNull())
    .addColumn("started", "bigint", (column) => column.notNull())
    .addColumn("request", bytes, (column) => column.notNull())
    .addColumn("stop", "text")
    .execute();
  await db.schema
    .createTable("dispatches")
    .addColumn("jid", "text", (column) => column.notNull())
    .addColumn("minion", "text", (column) => column.notNull())
    .addColumn("verdict", "text")
    .addColumn("reply", bytes)
    .addColumn("late", bytes)
    .addPrimaryKeyConstraint("dispatches_key", ["jid", "minion"])
    .execute();
  await db.schema
    .createIndex("dispatches_open")
    .on("dispatches")
    .column("verdict")
    .where("verdict", "is", null)
    .execute();
};
