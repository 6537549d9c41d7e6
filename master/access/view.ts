// The master as a limited user's runner or wheel function finds it: with their minions, and no others.
import { str } from "../../shared/values/repr.ts";
import type { JobRequest, PublishedJob } from "../jobs/jobs.ts";
import type { MinionKey } from "../keys/keys.ts";
import type { Master, View } from "../services.ts";
import type { EventFilter } from "./event-filter.ts";
import type { JobFilter } from "./job-filter.ts";
import type { Side } from "./principal.ts";
import { NotAllowed } from "./refusals.ts";
import type { Scope } from "./scope.ts";

/** Those that learn of minions through the view alone. Any other renders, or shows the master's own affairs. */
const SCOPED: Readonly<Record<Side, RegExp>> = {
  runner:
    /^((cache|doc|error|jobs|manage|mine|nodes|survey)\.\w+|salt\.execute|state\.event|minion\.upgrade|fileserver\.envs|test\.(arg|raw_arg|sleep))$/,
  wheel:
    /^(key\.((accept|reject|delete)(_dict)?|list|list_all|name_match|print|key_str|finger|finger_master)|minions\.connected|config\.values)$/,
};

/** SaltGUI's settings, but for its templates, which hold targets. Other options may name any minion. */
const SHOWN_OPTIONS = /^(saltgui_(?!templates)|state_(output|verbose)|netapi_enable_clients$)/;

export const canBeScoped = (side: Side, name: string): boolean => SCOPED[side].test(name);

export interface ViewParts {
  readonly scope: Scope;
  readonly jobs: JobFilter;
  readonly events: EventFilter;
  publish(job: JobRequest): Promise<PublishedJob>;
}

/** It also stops a custom runner that has taken the name of a built-in one. */
function beyond(): never {
  throw new NotAllowed("That acts on the master itself, and you are limited to some minions.");
}

export const jobsIn = (master: Master, { jobs, publish }: ViewParts): Master["jobs"] => ({
  newJid: () => master.jobs.newJid(),
  publish,
  find: (jid) => jobs.find(jid),
  list: (options) => jobs.list(options),
  active: () => jobs.active(),
  ...{ cancel: beyond, note: beyond, record: beyond },
});

export function viewOf(master: Master, parts: ViewParts): View {
  const { scope, events } = parts;
  const own = (keys: readonly MinionKey[]): Promise<MinionKey[]> => scope.seen(keys, ({ id }) => id);
  return {
    minions: {
      list: () => scope.list(),
      get: (id) => scope.get(id),
      resolve: (target) => scope.resolve(target),
      select: (target, candidates) => scope.select(target, candidates),
      clear: async (ids, what) => master.minions.clear(await scope.seen(ids, (id) => id), what),
    },
    keys: {
      list: async () => own(await master.keys.list()),
      accept: async (keys) => master.keys.accept(await own(keys)),
      reject: async (keys) => master.keys.reject(await own(keys)),
      delete: async (keys) => master.keys.delete(await own(keys)),
      ...{ label: beyond, add: beyond },
    },
    jobs: jobsIn(master, parts),
    bus: {
      cursor: () => master.bus.cursor(),
      cursorAt: (time) => master.bus.cursorAt(time),
      follow: (filter, signal) => events.over(master.bus.follow(filter, signal)),
      ...{ fire: beyond, announce: beyond, alongside: beyond },
    },
    showsOption: (name) => SHOWN_OPTIONS.test(str(name)),
    workers: { run: beyond },
    ...{ runner: beyond, wheel: beyond, execute: beyond, compilePillar: beyond },
  };
}
