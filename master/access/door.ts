// Puts a principal together: the master's services, each behind its check and its filter.
import type { Call } from "../../shared/functions/fleet.ts";
import { toDict } from "../../shared/values/value.ts";
import type { KnownMinion } from "../keys/keys.ts";
import type { Caller, View } from "../services.ts";
import { guardedRuns, type InSession } from "./door-runs.ts";
import { EventFilter } from "./event-filter.ts";
import type { Guard } from "./guard.ts";
import { JobFilter } from "./job-filter.ts";
import type { Identity, Principal, Side } from "./principal.ts";
import { NotAllowed } from "./refusals.ts";
import { jobsIn, type ViewParts, viewOf } from "./view.ts";

function filtersOf({ master, scope, owned, actor }: Guard, readsOthers: boolean) {
  const jobs = new JobFilter(master, scope, owned, readsOthers);
  return { scope, jobs, events: new EventFilter(scope, jobs, actor.name) };
}

/** Whoever may call a runner of `jobs` may read others' jobs with it. */
function viewFor(guard: Guard, { function: name }: Call): View | undefined {
  const { master, scope } = guard;
  const readsJobs = name.startsWith("jobs.");
  const filters = filtersOf(guard, guard.readsOthersJobs || readsJobs);
  const parts: ViewParts = { ...filters, publish: (job) => guard.publishWithin(job) };
  if (scope.limited) return viewOf(master, parts);
  return readsJobs && !scope.isRoot ? { jobs: jobsIn(master, parts) } : undefined;
}

const withoutPillar = (minion: KnownMinion): KnownMinion => ({
  ...{ id: minion.id, labels: minion.labels, connected: minion.connected, address: minion.address },
  ...{ process: minion.process, boot: minion.boot },
  get grains() {
    return minion.grains;
  },
});

function guardedMinions(guard: Guard): Principal["minions"] {
  const { scope, actor } = guard;
  const knowsFleet = actor.permissions.reachesMinions || actor.permissions.mayCall("runner", "cache.grains", "all");
  return {
    list: async () => (knowsFleet ? (await scope.list()).map(withoutPillar) : []),
    async get(id) {
      const minion = knowsFleet ? await scope.get(id) : undefined;
      return minion && withoutPillar(minion);
    },
    resolve: async (target) => (knowsFleet ? scope.resolve(target) : []),
  };
}

function guardedKeys(guard: Guard): Principal["keys"] {
  const { master, scope } = guard;
  return {
    async list() {
      await guard.checkCall("wheel", { function: "key.list_all", args: [], kwargs: new Map() });
      return scope.seen(await master.keys.list(), ({ id }) => id);
    },
    async change(action, wanted) {
      if (!wanted.length && !guard.may("wheel", `key.${action}`)) throw new NotAllowed(`You may not ${action} keys.`);
      const keys = await scope.seen(wanted, ({ id }) => id);
      const acts = keys.map(async ({ id, status }) => {
        // As the wheel function would have to be called for this key, so that limits on its arguments hold.
        const needsFlag = action !== "delete" && status !== "pending";
        const kwargs = toDict(needsFlag ? { [`include_${status}`]: true } : {});
        return {
          ...(await guard.checkCall("wheel", { function: `key.${action}`, args: [id], kwargs })),
          minions: [id],
        };
      });
      await Promise.all((await Promise.all(acts)).map((act) => guard.record(act)));
      return master.keys[action](keys);
    },
  };
}

export function principalOf(guard: Guard, identity: Identity, whileValid: Principal["whileValid"]): Principal {
  const { master, scope } = guard;
  const { jobs, events } = filtersOf(guard, guard.readsOthersJobs);

  const inSession: InSession = async function* (signal, stream) {
    const done = new AbortController();
    try {
      yield* stream(whileValid(AbortSignal.any([signal, done.signal])));
    } finally {
      done.abort();
    }
  };

  async function begin(side: Side, call: Call, caller: Omit<Caller, "user"> = {}): ReturnType<Principal["begin"]> {
    const act = await guard.checkCall(side, call);
    const jid = await guard.freshJid(caller.jid);
    await guard.record({ ...act, jid });
    const done = new AbortController();
    // One that hands out news as it goes must not outlast the session.
    const signal = caller.progress
      ? whileValid(AbortSignal.any([caller.signal ?? master.stopping, done.signal]))
      : caller.signal;
    const outcome = master[side](call, { ...caller, jid, signal, user: identity.name, view: viewFor(guard, call) });
    const end = (): void => done.abort();
    outcome.then(end, end);
    return { jid, outcome };
  }

  return {
    ...identity,
    limited: scope.limited,
    sees: (minion) => scope.sees(minion),
    whileValid,
    checkJob: (calls, target) => guard.checkJob(calls, target),
    publish: (job) => guard.publish(job),
    may: (side, name) => guard.may(side, name),
    async permit(side, call) {
      const act = await guard.checkCall(side, call);
      await guard.checked(act, () => {
        if (scope.limited) throw new NotAllowed("That can reach any minion, and you are limited to some.");
      });
      await guard.record(act);
    },
    call: async (side, call, caller) => (await begin(side, call, caller)).outcome,
    begin: (side, call) => begin(side, call),
    minions: guardedMinions(guard),
    keys: guardedKeys(guard),
    jobs,
    events: {
      cursor: () => master.bus.cursor(),
      cursorAt: (time) => master.bus.cursorAt(time),
      follow: (filter, signal) => inSession(signal, (valid) => events.over(master.bus.follow(filter, valid))),
    },
    runs: guardedRuns(guard, inSession),
    seesAll: jobs.isOpen,
  };
}
