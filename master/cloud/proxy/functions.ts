import { messageOf } from "../../../shared/errors.ts";
import { oneOf, text } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { toDict } from "../../../shared/values/value.ts";
import { describer, finder, type Query } from "../profiles/inventory.ts";
import { type Kind, OUTPUTS } from "../provider.ts";
import { resourcesOf } from "../wanted.ts";
import { proxyAccount } from "./account.ts";

export const ping = defineFunction({
  summary: "Say whether the account answers a request for its networks.",
  effect: "reads",
  args: {},
  async run(_, context) {
    const { provider } = await proxyAccount(context);
    try {
      await provider.network.list();
      return true;
    } catch (error) {
      context.log.warning(messageOf(error));
      return false;
    }
  },
});

export const grains = defineFunction({
  summary: "Say which account this is.",
  effect: "reads",
  args: {},
  async run(_, context) {
    const { name, driver, owner } = await proxyAccount(context);
    return { cloud: { provider: name, driver, owner } };
  },
});

const nodes = (summary: string, query: Query): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: {},
    async run(_, context) {
      const found = await (await proxyAccount(context)).provider.instance.list();
      return new Map(found.map((one) => [one.address.name, describer(context, query)(one)]));
    },
  });

export const list_nodes = nodes("List the machines that Saltern made.", "list_nodes");
export const list_nodes_full = nodes("List them with all that is known of each.", "list_nodes_full");

export const has_instance = defineFunction({
  summary: "Say whether the account has a machine of this name.",
  effect: "reads",
  args: { name: text("The machine.") },
  run: async ({ name }, context) => (await finder()(await proxyAccount(context), name)) !== undefined,
});

export const list = defineFunction({
  summary: "List the resources of one kind that Saltern made.",
  effect: "reads",
  args: { kind: oneOf(Object.keys(OUTPUTS) as Kind[], "Which.") },
  async run({ kind }, context) {
    const found = await resourcesOf(await proxyAccount(context), kind).list();
    return found.map(({ id, address, spec, outputs, labels }) =>
      toDict({ id, ...address, ...spec, ...outputs, labels }),
    );
  },
});
