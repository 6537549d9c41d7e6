// Hands records to returners. One that fails is logged, and stops neither the others nor the caller.
import { codeOf, messageOf, UserError } from "../errors.ts";
import type { ArgTable } from "../functions/args.ts";
import { tryBind } from "../functions/bind.ts";
import type { Returners } from "../functions/fleet.ts";
import { type Dict, isDict, type Value } from "../values/value.ts";
import type { Returner, Sender, Settings } from "./returner.ts";
import { prefixOf, type ReturnerName, SETTINGS } from "./returners.options.ts";

const LOADERS: { readonly [Name in ReturnerName]: () => Promise<Returner<Name>> } = {
  rawfile_json: async () => (await import("./local.ts")).rawfile,
  syslog: async () => (await import("./local.ts")).syslog,
  webhook: async () => (await import("./webhook.ts")).webhook,
  slack: async () => (await import("./slack.ts")).slack,
  slack_webhook: async () => (await import("./slack.ts")).slackWebhook,
  pgjsonb: async () => (await import("./postgres.ts")).postgres,
  postgres: async () => (await import("./postgres.ts")).postgres,
};

type Choices = Omit<Returners, "names">;

/** The first that is set of `PREFIX: {KEY: ...}` and `PREFIX.KEY`, for each prefix in turn. */
async function firstSet(sender: Sender, prefixes: readonly string[], key: string): Promise<Value> {
  for (const prefix of prefixes) {
    const nested = await sender.option(prefix);
    const value = (isDict(nested) ? nested.get(key) : null) ?? (await sender.option(`${prefix}.${key}`));
    if (value !== null && value !== "") return value;
  }
  return null;
}

async function settingsOf(name: ReturnerName, { config, kwargs }: Choices, sender: Sender): Promise<unknown> {
  const [prefix, args]: [string, ArgTable] = [prefixOf(name), SETTINGS[name]];
  // Salt reads `alternative.returner.pgjsonb.host`, and documents `alternative.pgjsonb.host`.
  const prefixes = [...new Set(config ? [`${config}.${prefix}`, `${config}.${name}`, prefix] : [prefix])];
  const given: Dict = new Map();
  for (const key of Object.keys(args)) given.set(key, kwargs?.get(key) ?? (await firstSet(sender, prefixes, key)));
  const { bound, problems } = tryBind({ args }, [], given);
  if (problems[0]) throw new UserError(`${problems[0].message} Set the option ${prefix}.${problems[0].argument}.`);
  return bound;
}

export async function send<Name extends ReturnerName>(
  name: Name,
  records: readonly Dict[],
  sender: Sender,
  choices: Choices = {},
): Promise<void> {
  try {
    const settings = (await settingsOf(name, choices, sender)) as Settings<Name>;
    const returner: Returner<Name> = await LOADERS[name]();
    await returner(records, settings, sender);
  } catch (error) {
    const jid = records[0]?.get("jid");
    const what = jid ? `the result of job ${jid}` : `${records.length} event(s)`;
    sender.log.error(`The returner ${name} did not take ${what}: ${messageOf(error) || codeOf(error)}`);
  }
}
