// Jobs as someone may read them: their own whole, and of others' the part that is on minions they may read.
import type { Reply, Target } from "../../shared/functions/fleet.ts";
import { hasSecretAnswer, MASK } from "../../shared/functions/secrets.ts";
import { publisherOf } from "../../shared/protocol/peer-user.ts";
import { answered } from "../../shared/steps/causes.ts";
import { lookup } from "../../shared/values/path.ts";
import { type ActiveJob, type JobRecord, type JobSummary, type Jobs, ranOnMaster } from "../jobs/jobs.ts";
import type { Master } from "../services.ts";
import { inGroups } from "../store/queue.ts";
import { REACHES_OTHERS } from "./job-check.ts";
import type { Scope } from "./scope.ts";

export type Owned = (jids: readonly string[]) => Promise<Set<string>>;

/** A target as it was written may name other minions. */
export const listOf = (minions: readonly string[]): Target => ({ expression: [...minions], type: "list" });

export class JobFilter {
  /** Whether no job and no minion is left out. */
  readonly isOpen: boolean;

  /** Without `readsOthers`, another's job shows only where the reader could have run it too. */
  constructor(
    private readonly master: Master,
    private readonly scope: Scope,
    readonly owned: Owned,
    private readonly readsOthers: boolean,
  ) {
    this.isOpen = readsOthers && !scope.limited;
  }

  /** Those of the minions on which another's job of this function may be read. */
  async readable(name: string, minions: readonly string[]): Promise<string[]> {
    const { scope } = this;
    if (this.isOpen) return [...minions];
    if (ranOnMaster(name) || (scope.limited && REACHES_OTHERS.test(name))) return [];
    const targets = this.readsOthers ? ["*"] : scope.permissions.targetsFor(name, "all");
    const candidates = await scope.candidates(minions);
    return candidates.filter((one) => scope.shows(one) && scope.covers(targets, one)).map(({ id }) => id);
  }

  /** A job that a minion published bears its id. */
  async userShown(user: string): Promise<string> {
    const publisher = publisherOf(user);
    return publisher === undefined || (await this.scope.sees(publisher)) ? user : "peer";
  }

  async #part<Job extends JobSummary>(job: Job, all: readonly string[]): Promise<[Job, Set<string>] | undefined> {
    const minions = await this.readable(job.call.function, all);
    if (!minions.length) return undefined;
    const target = this.scope.limited ? listOf(minions) : job.target;
    return [{ ...job, target, user: await this.userShown(job.user) }, new Set(minions)];
  }

  /** A run's jobs belong to whoever started the run. */
  async #ownAmong(jobs: readonly JobSummary[]): Promise<Set<string>> {
    const claims = ({ jid, extra }: JobSummary): string[] => {
      const run = this.scope.limited ? undefined : lookup(extra ?? null, "metadata:run");
      return typeof run === "string" ? [jid, run] : [jid];
    };
    const owned = await this.owned(jobs.flatMap(claims));
    return new Set(jobs.filter((job) => claims(job).some((id) => owned.has(id))).map(({ jid }) => jid));
  }

  async find(jid: string): Promise<JobRecord | undefined> {
    const whole = await this.master.jobs.find(jid);
    if (!whole || (await this.#ownAmong([whole])).size) return whole;
    if (this.isOpen) return this.#withoutSecrets(whole);
    const [job, shown] = (await this.#part(whole, whole.minions)) ?? [];
    if (!job || !shown) return undefined;
    const only = (replies: readonly Reply[]): Reply[] => replies.filter(({ minion }) => shown.has(minion));
    return this.#withoutSecrets({ ...job, minions: [...shown], replies: only(job.replies), late: only(job.late) });
  }

  /** `@jobs` must not hand over a pillar, a private key or a password that its holder could not have asked for. */
  async #withoutSecrets(job: JobRecord): Promise<JobRecord> {
    const { scope } = this;
    if (scope.isRoot || !hasSecretAnswer(job.call)) return job;
    const name = job.call.function;
    const targets = ranOnMaster(name) ? [] : scope.permissions.targetsFor(name, "all");
    const entitled = (await scope.candidates(job.minions)).filter((one) => scope.covers(targets, one));
    const ids = new Set(entitled.map(({ id }) => id));
    const masked = (replies: readonly Reply[]): Reply[] =>
      replies.map((reply) => (ids.has(reply.minion) || !answered(reply) ? reply : { ...reply, value: MASK }));
    return { ...job, replies: masked(job.replies), late: masked(job.late) };
  }

  async #minionsOf(jids: readonly string[]): Promise<Map<string, string[]>> {
    const rows = await this.master.store.read((db) =>
      db.selectFrom("dispatches").select(["jid", "minion"]).where("jid", "in", jids).execute(),
    );
    const minions = new Map(jids.map((jid) => [jid, [] as string[]]));
    for (const { jid, minion } of rows) minions.get(jid)?.push(minion);
    return minions;
  }

  async list({ limit, jids: only }: Parameters<Jobs["list"]>[0] = {}): Promise<JobSummary[]> {
    if (this.isOpen) return this.master.jobs.list({ limit, jids: only });
    const kept: JobSummary[] = [];
    for (const group of inGroups((await this.master.jobs.list({ jids: only })).reverse())) {
      const jids = group.map(({ jid }) => jid);
      const [own, minions] = await Promise.all([this.#ownAmong(group), this.#minionsOf(jids)]);
      for (const whole of group) {
        if (kept.length === limit) return kept.reverse();
        const job = own.has(whole.jid) ? whole : (await this.#part(whole, minions.get(whole.jid)?.sort() ?? []))?.[0];
        if (job) kept.push(job);
      }
    }
    return kept.reverse();
  }

  async active(): Promise<ActiveJob[]> {
    const all = await this.master.jobs.active();
    if (this.isOpen) return all;
    const own = await this.#ownAmong(all);
    const parts = all.map(async (whole) => {
      if (own.has(whole.jid)) return [whole];
      const [job, shown] = (await this.#part(whole, [...whole.running, ...whole.returned].sort())) ?? [];
      const only = (ids: readonly string[]): string[] => ids.filter((id) => shown?.has(id));
      // One that only waits for hidden minions has ended, as far as the reader can know.
      const running = only(whole.running);
      return job && running.length ? [{ ...job, running, returned: only(job.returned) }] : [];
    });
    return (await Promise.all(parts)).flat();
  }
}
