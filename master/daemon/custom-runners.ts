// The daemon's stand-ins for custom runners. Each passes its call on to a worker.
import { CustomCatalogue } from "../../shared/custom/catalogue.ts";
import type { Loaded } from "../../shared/custom/language.ts";
import type { Found } from "../../shared/custom/sources.ts";
import { UserError } from "../../shared/errors.ts";
import { anyValue } from "../../shared/functions/args.ts";
import { withStatus } from "../../shared/functions/function.ts";
import type { Catalogue } from "../../shared/functions/registry.ts";
import type { Master, RunnerDefinition } from "../services.ts";
import type { Description, describe, runner } from "../worker/custom.tasks.ts";

const standIn = (description: Description): RunnerDefinition => ({
  ...description,
  args: Object.fromEntries(description.args.map(([name, arg]) => [name, { ...anyValue(), ...arg }])),
  async run(_, { workers, call, jid, user, signal }) {
    const { value, retcode } = await workers.run<typeof runner>("custom.runner", call, { jid, user, signal });
    return withStatus(value, retcode);
  },
});

/** A source is the same object until a file changes. One that did not load is tried again each time. */
const known = new WeakMap<Found, Loaded<RunnerDefinition>>();

/** The runners as they are now: use it for one request. */
export function withCustomRunners(
  builtIn: Catalogue<RunnerDefinition>,
  { config, log, workers }: Pick<Master, "config" | "log" | "workers">,
): Catalogue<RunnerDefinition> {
  async function load(source: Found): Promise<Loaded<RunnerDefinition>> {
    const module = await workers.run<typeof describe>("custom.describe", { file: source.file });
    if ("problem" in module) return { ...module, problem: new UserError(module.problem) };
    const definitions = new Map([...module.definitions].map(([name, one]) => [name, standIn(one)]));
    known.set(source, { name: module.name, definitions });
    return { name: module.name, definitions };
  }
  return new CustomCatalogue(builtIn, {
    config,
    log,
    kind: "runners",
    load: async (one) => known.get(one) ?? load(one),
  });
}
