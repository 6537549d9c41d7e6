// A principal's runs. An orchestration acts as the master, on any minion, so a limited user starts none and sees none.
import { UserError } from "../../shared/errors.ts";
import { RunRecords } from "../runs/records.ts";
import { runsOf } from "../runs/runs.ts";
import type { Guard } from "./guard.ts";
import type { Principal } from "./principal.ts";
import { RunsNotAllowed } from "./refusals.ts";

/** Gives what a stream gives, until `signal` is aborted or the session ends. */
export type InSession = <T>(signal: AbortSignal, stream: (valid: AbortSignal) => AsyncIterable<T>) => AsyncIterable<T>;

export function guardedRuns(guard: Guard, inSession: InSession): Principal["runs"] {
  const { master, scope, actor } = guard;
  const runs = runsOf(master);
  const seesAll = guard.readsOthersJobs;

  function requireUnlimited(): void {
    if (scope.limited) throw new RunsNotAllowed();
  }

  async function requireSeen(id: string): Promise<void> {
    requireUnlimited();
    const isSeen = seesAll || (await guard.owned([id])).has(id);
    if (!isSeen || !(await runs.has(id))) throw new UserError(`There is no run '${id}'.`);
  }

  /** Whoever could have started a run may cancel or resume it. */
  async function permit(action: string, id: string): Promise<void> {
    await guard.checked({ action, what: id }, () => requireSeen(id));
    const { call } = await new RunRecords(master.store).get(id);
    const act = await guard.checkCall("runner", call, action);
    await guard.record({ ...act, jid: id });
  }

  return {
    async list(limit) {
      requireUnlimited();
      const all = await runs.list(limit);
      const own = seesAll ? undefined : await guard.owned(all.map(({ id }) => id));
      return all.filter(({ id }) => own?.has(id) ?? true);
    },
    page: (id, after) => requireSeen(id).then(() => runs.page(id, after)),
    async *follow(id, after, signal) {
      await requireSeen(id);
      yield* inSession(signal, (valid) => runs.follow(id, after, valid));
    },
    async start(call, wanted) {
      const act = await guard.checkCall("runner", call, "run");
      const id = await guard.freshJid(wanted);
      await guard.record({ ...act, jid: id });
      await runs.start({ id, call, user: actor.name });
      return id;
    },
    cancel: (id, how) => permit("cancel", id).then(() => runs.cancel(id, how, actor.name)),
    resume: (id) => permit("resume", id).then(() => runs.resume(id, actor.name)),
  };
}
