// Turns what `salt-cloud` and the `cloud` runners are asked into the states of a run, and its results into Salt's.
import { UserError } from "../../../shared/errors.ts";
import type { Outcome } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { Call } from "../../../shared/functions/fleet.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, isDict, toDict, type Value } from "../../../shared/values/value.ts";
import { type Account, isOurs } from "../accounts.ts";
import { accountOf } from "../wanted.ts";
import { allAccounts, byProvider, describer, finder, type Instance, type Query, type Row } from "./inventory.ts";
import { type Described, type Machine, machineOf, profileOf } from "./machine.ts";
import { mappedIn, readMap } from "./map.ts";

/** Which machines are meant: a map's, a profile's, a provider's, or any of these names. */
export interface Selection {
  readonly names?: readonly string[];
  readonly map?: string;
  readonly mapData?: Dict;
  readonly profile?: string;
  readonly overrides?: Dict;
}

export interface Step {
  readonly name: string;
  readonly provider: Pick<Account, "name" | "driver">;
  readonly args: Dict;
  /** The user has named it, and this master did not make it. */
  readonly isForeign?: boolean;
}

/** Plain data, so that it can pass between processes. */
export interface Work {
  readonly action: "create" | "destroy";
  readonly steps: readonly Step[];
  /** The machines that get no step, each with why. */
  readonly left: Map<string, string>;
  /** Whether one that gets no step is a failure. */
  readonly isStrict: boolean;
}

const isMap = ({ map, mapData }: Selection): boolean => map !== undefined || mapData !== undefined;

const providerOf = ({ name, driver }: Account): Step["provider"] => ({ name, driver });

async function describedBy(context: Context, selection: Selection): Promise<Described[]> {
  const { names = [], map, mapData, profile, overrides = new Map() } = selection;
  if (!isMap(selection)) return [...new Set(names)].map((name) => ({ name, profile, overrides }));
  const all = map === undefined ? mappedIn(mapData ?? null) : await readMap(context, map);
  if (!all.length) throw new UserError("The map has no machines.");
  const twice = all.find(({ name }, index) => all.findIndex((one) => one.name === name) < index);
  if (twice) throw new UserError(`The map has the machine '${twice.name}' twice.`, twice.place);
  const stranger = names.find((name) => !all.some((one) => one.name === name));
  if (stranger) throw new UserError(`The map has no machine '${stranger}'.`);
  return all.map((one) => ({ ...one, overrides: new Map([...one.overrides, ...overrides]) }));
}

async function machinesOf(context: Context, selection: Selection): Promise<Machine[]> {
  const machines: Machine[] = [];
  for (const one of await describedBy(context, selection)) machines.push(await machineOf(context, one));
  return machines;
}

async function withInstances(machines: readonly Machine[]): Promise<[Machine, Instance | undefined][]> {
  const find = finder();
  return Promise.all(machines.map(async (one) => [one, await find(one.account, one.name, one.zone)]));
}

const isChosen = ({ names = [] }: Selection, name: string): boolean => !names.length || names.includes(name);

function checkRequires(machines: readonly Machine[]): void {
  const byName = new Map(machines.map((one) => [one.name, one]));
  const cleared = new Set<Machine>();
  function visit(machine: Machine, chain: readonly string[]): void {
    if (cleared.has(machine)) return;
    for (const name of machine.requires) {
      const other = byName.get(name);
      if (!other) throw new UserError(`'${machine.name}' requires '${name}', which is not in the map.`);
      if (chain.includes(name)) throw new UserError(`${[...chain, name].join(" requires ")}, in a circle.`);
      visit(other, [...chain, name]);
    }
    cleared.add(machine);
  }
  for (const machine of machines) visit(machine, [machine.name]);
}

/** As in Salt, a machine that exists is left as it is, whatever its profile says by now. */
export async function planCreation(context: Context, selection: Selection): Promise<Work> {
  const machines = await machinesOf(context, selection);
  checkRequires(machines);
  const found = await withInstances(machines);
  const missing = new Set(found.flatMap(([{ name }, instance]) => (!instance || instance.unfinished ? name : [])));
  const [steps, left] = [[] as Step[], new Map<string, string>()];
  for (const { name, account, args, requires } of machines.filter(({ name }) => isChosen(selection, name))) {
    const first = requires.filter((other) => missing.has(other));
    const unnamed = first.find((other) => !isChosen(selection, other));
    if (unnamed) throw new UserError(`'${name}' requires '${unnamed}', which does not exist. Name it too.`);
    if (first.length) args.set("require", first);
    if (missing.has(name)) steps.push({ name, provider: providerOf(account), args });
    else left.set(name, `${name} already exists under ${account.name}:${account.driver}.`);
  }
  return { action: "create", steps, left, isStrict: !isMap(selection) };
}

export function deletionOf(account: Account, instance: Instance): Step {
  const { name, zone } = instance.address;
  const isForeign = !isOurs(account, instance);
  const args = toDict({ name, zone, provider: account.name, force: isForeign });
  return { name, provider: providerOf(account), args, isForeign };
}

/** A name never takes another's machine while one of ours has it, and never more than one machine. */
export async function findByName(
  accounts: readonly Account[],
  name: string,
  find = finder(),
): Promise<Step | undefined> {
  const found = await Promise.all(accounts.map(async (account) => [account, await find(account, name)] as const));
  const all = found.flatMap(([account, instance]) => (instance ? { account, instance } : []));
  const ours = all.filter(({ account, instance }) => isOurs(account, instance));
  const [first, ...more] = ours.length ? ours : all;
  // Two providers may be one account.
  const other = more.find(
    ({ account, instance }) => account.driver !== first?.account.driver || instance.id !== first.instance.id,
  );
  if (!first || !other) return first && deletionOf(first.account, first.instance);
  const both = `'${first.account.name}' and '${other.account.name}'`;
  throw new UserError(`Both ${both} have a machine '${name}'. Say which, with a profile or provider.`);
}

export async function planDestruction(context: Context, selection: Selection): Promise<Work> {
  const [steps, left] = [[] as Step[], new Map<string, string>()];
  if (isMap(selection)) {
    const machines = (await machinesOf(context, selection)).filter(({ name }) => isChosen(selection, name));
    for (const [{ name, account }, instance] of (await withInstances(machines)).reverse()) {
      if (instance && isOurs(account, instance)) steps.push(deletionOf(account, instance));
      else left.set(name, instance ? `${name} is kept: this master did not make it.` : `${name} does not exist.`);
    }
    return { action: "destroy", steps, left, isStrict: false };
  }
  const provider = selection.profile && profileOf(context, selection.profile).settings.get("provider");
  const accounts = provider ? [await accountOf(context, { provider: str(provider) })] : await allAccounts(context);
  const find = finder();
  for (const name of new Set(selection.names)) {
    const step = await findByName(accounts, name, find);
    if (step) steps.push(step);
    else left.set(name, `${name} does not exist.`);
  }
  return { action: "destroy", steps, left, isStrict: true };
}

export async function queryMap(context: Context, selection: Selection, query: Query): Promise<Dict> {
  const describe = describer(context, query);
  const machines = (await machinesOf(context, selection)).filter(({ name }) => isChosen(selection, name));
  const found = await withInstances(machines);
  return byProvider(
    found.map(([{ name, account }, instance]) => [account, name, instance ? describe(instance) : "Absent"]),
  );
}

/** The orchestration that does the work. */
export function callOf({ action, steps }: Work, parallel: boolean): Call {
  const state = action === "create" ? "cloud_instance.present" : "cloud_instance.absent";
  const written = ({ args }: Step): Dict[] =>
    [...new Map(args).set("parallel", parallel)].map((pair) => new Map([pair]));
  const data = new Map(steps.map((step) => [step.name, new Map([[state, written(step)]])]));
  return { function: "state.orchestrate_high", args: [], kwargs: toDict({ data }) };
}

/** Each state's result by its id. A run that did not start has only its errors. */
function resultsOf({ value }: Outcome): Map<Value | undefined, Dict> {
  const [results] = isDict(value) ? value.values() : [value];
  if (!isDict(results))
    throw new UserError(
      asList(results)
        .map((one) => str(one))
        .join("\n"),
    );
  return new Map([...results.values()].filter(isDict).map((result) => [result.get("__id__"), result]));
}

/** `outcome` is that of `callOf(work)`, if there was anything to do. */
export async function report(context: Context, work: Work, outcome?: Outcome): Promise<Outcome> {
  const [results, find, describe] = [outcome && resultsOf(outcome), finder(), describer(context, "list_nodes")];
  const failed = work.steps.filter(({ name }) => results?.get(name)?.get("result") !== true);
  async function rowOf(step: Step): Promise<Row> {
    const { name, provider, args } = step;
    const result = results?.get(name);
    if (failed.includes(step))
      return [provider, name, toDict({ Error: result?.get("comment") ?? "It was not tried." })];
    if (work.action === "destroy") return [provider, name, result?.get("changes") ?? null];
    const zone = args.has("zone") ? str(args.get("zone") ?? null) : undefined;
    const instance = await find(await accountOf(context, { provider: provider.name }), name, zone);
    const warned = toDict({ warnings: result?.get("warnings") });
    return [provider, name, new Map([...(instance ? describe(instance) : []), ...warned])];
  }
  const rows = await Promise.all(work.steps.map(rowOf));
  const retcode = Number(failed.length > 0 || (work.isStrict && work.left.size > 0));
  if (work.action === "destroy") {
    const value = byProvider(rows);
    if (work.left.size)
      value.set(work.isStrict ? "Not Found" : "Not Destroyed", work.isStrict ? [...work.left.keys()] : work.left);
    return { value, retcode };
  }
  const value: Dict = new Map(rows.map(([, name = "", row]) => [name, row]));
  for (const [name, why] of work.left) value.set(name, toDict({ [work.isStrict ? "Error" : "Message"]: why }));
  return { value, retcode };
}
