// What machines there are, in the shapes of Salt's listings.
import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, toDict, type Value } from "../../../shared/values/value.ts";
import { type Account, isOurs } from "../accounts.ts";
import { readCloudDefaults, readEntries } from "../configuration.ts";
import type { Found } from "../provider.ts";
import { accountOf } from "../wanted.ts";

export type Instance = Found<"instance">;

export const QUERIES = ["list_nodes", "list_nodes_full", "list_nodes_select"] as const;
export type Query = (typeof QUERIES)[number];

export function allAccounts(context: Context): Promise<Account[]> {
  const { directory } = context.config;
  const names = [...readEntries(context.config, "providers").keys()];
  if (!names.length) throw new UserError(`There is no provider in ${directory}/cloud.providers or cloud.providers.d/.`);
  return Promise.all(names.map((provider) => accountOf(context, { provider })));
}

/** Finds instances by name: in any zone if they carry our label, and else where they would be made. */
export function finder(): (account: Account, name: string, zone?: string) => Promise<Instance | undefined> {
  const listings = new Map<string, Promise<Instance[]>>();
  return async (account, name, zone) => {
    const listing = listings.get(account.name) ?? account.provider.instance.list();
    listings.set(account.name, listing);
    const named = (await listing).filter((one) => one.address.name === name && isOurs(account, one));
    const [first, second] = named.some(({ address }) => zone && address.zone === zone)
      ? named.filter(({ address }) => address.zone === zone)
      : named;
    if (!second) return first ?? account.provider.instance.find({ name, zone });
    const zones = named.map(({ address }) => address.zone).join(" and ");
    throw new UserError(`'${account.name}' has a machine '${name}' in each of ${zones}. Use cloud_instance.absent.`);
  };
}

const briefly = ({ id, address, spec, status, outputs }: Instance): Dict =>
  toDict({
    id,
    name: address.name,
    image: spec.image ?? null,
    size: spec.type ?? null,
    state: status ?? null,
    private_ips: asList(outputs.private_ip),
    public_ips: asList(outputs.ip),
  });

function fully(instance: Instance): Dict {
  const { type: _, ...spec } = instance.spec;
  return new Map([...briefly(instance), ...toDict({ zone: instance.address.zone, ...spec, labels: instance.labels })]);
}

export function describer({ config }: Context, query: Query): (instance: Instance) => Dict {
  if (query !== "list_nodes_select") return query === "list_nodes" ? briefly : fully;
  const fields = asList(readCloudDefaults(config).get("query.selection")).map((one) => str(one));
  if (!fields.length) throw new UserError(`List the fields under 'query.selection' in ${config.directory}/cloud.`);
  return (instance) => new Map([...fully(instance)].filter(([name]) => fields.includes(str(name))));
}

export type Row = readonly [Pick<Account, "name" | "driver">, string | undefined, Value];

/** Salt's nesting: provider, driver, name. A row with no name only makes its provider appear. */
export function byProvider(rows: readonly Row[]): Dict {
  const all = new Map<string, Map<string, Dict>>();
  for (const [{ name: provider, driver }, name, value] of rows) {
    const named: Dict = all.get(provider)?.get(driver) ?? new Map();
    if (name !== undefined) named.set(name, value);
    all.set(provider, new Map([[driver, named]]));
  }
  return all;
}

export async function listMachines(context: Context, query: Query): Promise<Dict> {
  const describe = describer(context, query);
  const rowsOf = async (account: Account): Promise<Row[]> =>
    (await account.provider.instance.list()).map((one) => [account, one.address.name, describe(one)]);
  return byProvider((await Promise.all((await allAccounts(context)).map(rowsOf))).flat());
}
