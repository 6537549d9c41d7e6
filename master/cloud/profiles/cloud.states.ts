// Salt's `cloud` states, over `cloud_instance`.
import { keywords, optional, text, unsupported } from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import { journalOf } from "../../../shared/functions/journal.ts";
import {
  defineState,
  type Plan,
  type StateContext,
  type StateDefinition,
  unchanged,
} from "../../../shared/functions/state.ts";
import type { Dict } from "../../../shared/values/value.ts";
import * as instances from "../states/cloud_instance.states.ts";
import { accountOf } from "../wanted.ts";
import { allAccounts, finder } from "./inventory.ts";
import { type Described, machineOf } from "./machine.ts";
import { findByName } from "./work.ts";

const name = text("The machine, and its minion's id.");
const opts = unsupported("write the settings in the profile, or as arguments.");
const kwargs = keywords("Settings, as in a profile.");
const notes = "A machine that exists is left as it is. `cloud_instance.present` also repairs drift.";

/** Salt gives these states' changes under the machine's name. */
async function planAs(definition: StateDefinition, args: Dict, context: StateContext): Promise<Plan> {
  const plan = await definition.plan(bind(context.state.function, definition, [], args), context);
  if (plan.kind !== "change") return plan;
  const named = (changes: Plan["changes"]): Plan["changes"] => new Map([[args.get("name") ?? null, changes]]);
  return {
    ...plan,
    changes: named(plan.changes),
    async apply(writing) {
      const report = (await plan.apply(writing)) ?? {};
      return { ...report, changes: named(report.changes ?? plan.changes) };
    },
  };
}

async function planMachine(described: Described, context: StateContext): Promise<Plan> {
  const { name, account, zone, args } = await machineOf(context, described);
  const found = await finder()(account, name, zone);
  const isUnderWay = found?.unfinished || journalOf(context).recorded("intent");
  return found && !isUnderWay ? unchanged(`The machine ${name} exists.`) : planAs(instances.present, args, context);
}

export const present = defineState({
  summary: "Make a machine at a provider, unless it exists.",
  notes,
  idempotent: true,
  args: { name, cloud_provider: text("The provider's name."), opts, kwargs },
  plan: ({ name, cloud_provider, kwargs }, context) =>
    planMachine({ name, overrides: new Map(kwargs).set("provider", cloud_provider) }, context),
});

export const profile = defineState({
  summary: "Make a machine from a profile, unless it exists.",
  notes,
  idempotent: true,
  args: { name, profile: text("The profile's name."), opts, kwargs },
  plan: ({ name, profile, kwargs }, context) => planMachine({ name, profile, overrides: kwargs }, context),
});

export const absent = defineState({
  summary: "Destroy the machine of this name, whoever made it, and delete its minion's key.",
  idempotent: true,
  args: { name, provider: optional(text("The only provider to look at. By default, all.")) },
  async plan({ name, provider }, context) {
    const accounts = provider ? [await accountOf(context, { provider })] : await allAccounts(context);
    const step = await findByName(accounts, name);
    return step ? planAs(instances.absent, step.args, context) : unchanged(`There is no machine ${name}.`);
  },
});
