// `master cloud`, which is `salt-cloud`. Listings need no daemon; making and destroying are runs of the master's.
import path from "node:path";
import { createContext } from "../../minion/entry.ts";
import { ExitError, type Flags, type Invocation, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import type { Context } from "../../shared/functions/context.ts";
import { createPrinter, type Printer } from "../../shared/output/printer.ts";
import { defuse } from "../../shared/output/style.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { chooseProvider, driverOf } from "../cloud/accounts.ts";
import { readEntries } from "../cloud/configuration.ts";
import { byProvider, listMachines, type Query, type Row } from "../cloud/profiles/inventory.ts";
import {
  callOf,
  planCreation,
  planDestruction,
  queryMap,
  report,
  type Selection,
  type Work,
} from "../cloud/profiles/work.ts";
import type { CLOUD_FLAGS } from "./cloud.command.ts";
import { confirmed } from "./keys.ts";
import { runAttached, startRun } from "./runs.ts";

type CloudFlags = Flags<typeof CLOUD_FLAGS>;

function queryOf({ query, fullQuery, selectQuery }: CloudFlags): Query | undefined {
  if (query) return "list_nodes";
  return fullQuery ? "list_nodes_full" : selectQuery ? "list_nodes_select" : undefined;
}

function misuseOf(flags: CloudFlags, names: readonly string[]): string | undefined {
  const { profile, map, destroy, listProviders, listProfiles } = flags;
  const listings = [flags.query, flags.fullQuery, flags.selectQuery, listProviders, listProfiles].filter(
    Boolean,
  ).length;
  if (listings > 1 || (listings && (destroy || profile))) return "Ask for one listing, and nothing else.";
  if (listings && (map ? listProviders || listProfiles : names.length)) return "This listing takes no names or map.";
  if (profile && map) return "Give a profile or a map, not both.";
  if (flags.noDeploy && (destroy || listings)) return "--no-deploy is for making machines.";
  if (listings || map) return undefined;
  if (!profile && !destroy) return "Say what to do: -p, -m, -d or -Q. Try --help.";
  return names.length ? undefined : "Name the machines.";
}

/** Settings may be secrets, so only names are listed. */
function listConfigured(config: Config, profilesOf: string | undefined): Dict {
  const isAll = profilesOf === undefined || profilesOf === "all";
  const providers = isAll
    ? [...readEntries(config, "providers").values()]
    : [chooseProvider(config, { provider: profilesOf })];
  const profiles = profilesOf === undefined ? [] : [...readEntries(config, "profiles").values()];
  const rows = providers.flatMap((entry): Row[] => {
    const provider = { name: entry.name, driver: driverOf(entry) };
    const own = profiles.filter(({ settings }) => str(settings.get("provider") ?? "").split(":")[0] === entry.name);
    return [[provider, undefined, null], ...own.map(({ name }): Row => [provider, name, new Map()])];
  });
  return byProvider(rows);
}

async function agreed({ action, steps, left }: Work): Promise<boolean> {
  const lines = steps.map(({ name, provider, isForeign }) => {
    return `  ${name} (${provider.name})${isForeign ? ", which this master did NOT make" : ""}`;
  });
  const heading = `These machines will be ${action === "create" ? "made" : "destroyed"}:`;
  process.stderr.write(`${defuse([...left.values(), heading, ...lines].join("\n"))}\n`);
  return confirmed(false);
}

async function carryOut(context: Context, selection: Selection, flags: CloudFlags, printer: Printer): Promise<number> {
  const { config } = context;
  const work = await (flags.destroy ? planDestruction : planCreation)(context, selection);
  const isAsked = work.steps.length > 0 && !flags.yes && (flags.destroy || selection.map !== undefined);
  if (isAsked && !(await agreed(work))) throw new UserError("Nothing was changed.");
  const id = work.steps.length ? await startRun(config, callOf(work, flags.parallel)) : undefined;
  const outcome = id ? await runAttached(config, id, { quiet: false, colour: printer.colour }) : undefined;
  const { value, retcode } = await report(context, work, outcome);
  await printer.print(value, { retcode });
  return retcode;
}

export async function cloud({ words: names, flags, load }: Invocation<typeof CLOUD_FLAGS>): Promise<number> {
  const misuse = misuseOf(flags, names);
  if (misuse) throw new ExitError(misuse, USAGE);
  const { config, log } = await load();
  const printer = createPrinter(flags, config);
  if (flags.listProviders || flags.listProfiles) {
    await printer.print(listConfigured(config, flags.listProfiles));
    return 0;
  }
  const context = createContext({ config, log });
  const map = flags.map?.startsWith("salt://") ? flags.map : flags.map && path.resolve(flags.map);
  const selection = { names, map, profile: flags.profile, overrides: toDict(flags.noDeploy ? { deploy: false } : {}) };
  const query = queryOf(flags);
  if (!query) return carryOut(context, selection, flags, printer);
  await printer.print(await (map ? queryMap(context, selection, query) : listMachines(context, query)));
  return 0;
}
