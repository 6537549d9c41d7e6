// Pages of jobs. The store finds those that match, and the principal says which of them may be seen, and how.
import type { Reply } from "../../../shared/functions/fleet.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { type JobSummary, ranOnMaster } from "../../jobs/jobs.ts";
import { inGroups } from "../../store/queue.ts";
import type { Database } from "../../store/store.ts";
import { type Asker, page } from "./handler.ts";
import type { Job } from "./shapes/jobs.ts";
import { Mask } from "./views/mask.ts";
import { targetView } from "./views/results.ts";

export interface JobFilter {
  readonly limit: number;
  readonly cursor?: string;
  readonly function?: string;
  readonly user?: string;
  readonly minion?: string;
}

/** `verdict` is that of the filter's minion. */
interface Found {
  readonly job: Job;
  readonly verdict?: Reply["status"] | null;
}

const BATCH = 200;
/** How many jobs one request looks through. */
const MOST_SEARCHED = 10_000;

async function candidates(db: Database, before: string | undefined, minion: string | undefined) {
  const newest = db.selectFrom("jobs").select(["jobs.jid", "function"]).orderBy("jobs.jid", "desc").limit(BATCH);
  const older = before === undefined ? newest : newest.where("jobs.jid", "<", before);
  const rows = await older.execute();
  const jids = rows.map(({ jid }) => jid);
  if (minion === undefined || !rows.length) return { rows };
  const own = db.selectFrom("dispatches").select(["jid", "verdict"]).where("minion", "=", minion);
  const sent = await own.where("jid", "in", jids).execute();
  return { rows, verdicts: new Map(sent.map(({ jid, verdict }) => [jid, verdict])) };
}

/** How many of the jobs' minions have each verdict: of all, or of those that are named. */
async function tally(db: Database, jids: readonly string[], minions?: readonly string[]) {
  const all = db
    .selectFrom("dispatches")
    .select(["jid", "verdict", db.fn.countAll().as("count")])
    .where("jid", "in", jids)
    .groupBy(["jid", "verdict"]);
  if (!minions) return all.execute();
  const rows = [];
  for (const group of inGroups(minions)) rows.push(...(await all.where("minion", "in", group).execute()));
  return rows;
}

export async function jobViews({ master, principal }: Asker, summaries: readonly JobSummary[]): Promise<Job[]> {
  const jids = summaries.map(({ jid }) => jid);
  if (!jids.length) return [];
  const seen = principal.limited
    ? [master.config.id, ...(await principal.minions.list()).map(({ id }) => id)]
    : undefined;
  const [rows, runs] = await master.store.read(
    async (db) =>
      [
        await tally(db, jids, seen),
        await db.selectFrom("runs").select("id").where("id", "in", jids).execute(),
      ] as const,
  );
  const mask = new Mask();
  return summaries.map(({ jid, call, target, user, started }) => {
    const counts = { total: 0, running: 0, succeeded: 0, failed: 0 };
    for (const { verdict, count } of rows.filter((row) => row.jid === jid)) {
      counts[verdict === null ? "running" : verdict === "succeeded" ? verdict : "failed"] += Number(count);
      counts.total += Number(count);
    }
    const isRun = runs.some(({ id }) => id === jid);
    // Work on the master has no row until it ends.
    if (!counts.total && ranOnMaster(call.function)) Object.assign(counts, { total: 1, running: 1 });
    return { jid, call: mask.call(call), target: targetView(target), user, started, counts, isRun };
  });
}

export async function findJobs(asker: Asker, filter: JobFilter): Promise<{ items: Found[]; next?: string }> {
  const { master, principal } = asker;
  const { limit, function: pattern = "*", user, minion } = filter;
  if (minion !== undefined && !(await principal.sees(minion))) return { items: [] };
  const found: (JobSummary & Pick<Found, "verdict">)[] = [];
  let before = filter.cursor;
  for (let searched = 0; found.length <= limit && searched < MOST_SEARCHED; searched += BATCH) {
    const { rows, verdicts } = await master.store.read((db) => candidates(db, before, minion));
    const wanted = rows.filter((row) => fnmatch(row.function, pattern) && (verdicts?.has(row.jid) ?? true));
    const summaries = wanted.length ? await principal.jobs.list({ jids: wanted.map(({ jid }) => jid) }) : [];
    for (const job of summaries.reverse()) {
      if (job.user === (user ?? job.user)) found.push({ ...job, verdict: verdicts?.get(job.jid) });
    }
    before = rows.length < BATCH ? undefined : rows.at(-1)?.jid;
    if (before === undefined) break;
  }
  const { items, next = before } = page(found, limit, ({ jid }) => jid);
  const jobs = await jobViews(asker, items);
  return { items: jobs.map((job, index) => ({ job, verdict: items[index]?.verdict })), next };
}
