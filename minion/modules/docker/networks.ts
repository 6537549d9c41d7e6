// What to ask the engine for, and whether a network is already that.
import { type Bound, flag, kind, optional, text } from "../../../shared/functions/args.ts";
import { tryBind } from "../../../shared/functions/bind.ts";
import { asList, type Plain } from "../../../shared/values/value.ts";
import { isCalled } from "./containers.ts";
import { type Differences, differences, isEmpty, withoutUndefined } from "./difference.ts";
import { at, type Engine, type Fields } from "./engine.ts";
import { checkAddresses, labels, merged, pairs, translation } from "./kinds.ts";

const poolArguments = {
  subnet: optional(text("Its subnet.")),
  iprange: optional(text("The part of it that containers get addresses from.")),
  gateway: optional(text("Its gateway.")),
  aux_addresses: optional(pairs("Addresses to keep free, by name.")),
};

const pools = kind(`a list of mappings, each with any of ${Object.keys(poolArguments).join(", ")}`, (value) => {
  const read = asList(value).map((item) =>
    tryBind({ args: poolArguments }, [], merged(item) ?? new Map([[item, null]])),
  );
  return read.some(({ problems }) => problems.length) ? undefined : read.map(({ bound }) => bound);
});

export const networkArguments = {
  name: text("The network."),
  ...translation,
  driver: optional(text("Its driver."), "bridge"),
  options: optional(pairs("Options for the driver."), {}),
  check_duplicate: optional(flag("Have an older engine refuse a second network of this name."), true),
  internal: optional(flag("Give it no way out."), false),
  labels: optional(labels("Labels."), {}),
  enable_ipv6: optional(flag("Give it IPv6."), false),
  attachable: optional(flag("Let plain containers join it, in a swarm."), false),
  ingress: optional(flag("Make it the swarm's routing mesh."), false),
  scope: optional(text("local, global or swarm.")),
  ipam_driver: optional(text("The driver that hands out its addresses."), "default"),
  ipam_opts: optional(pairs("Options for that driver."), {}),
  ipam_pools: optional(pools("Several pools of addresses."), []),
  ...poolArguments,
};

export interface Network {
  readonly Id: string;
  readonly Name: string;
  readonly Options: Record<string, string> | null;
  readonly IPAM: { readonly Driver: string; readonly Options: Plain; readonly Config: Fields[] | null };
  /** Those that run, by id. */
  readonly Containers: Record<string, { readonly Name: string }> | null;
}

export async function findNetwork(engine: Engine, name: string): Promise<Network | undefined> {
  const found = await engine.find<Network>(at`/networks/${name}`);
  return found && isCalled(name, found.Name, found.Id) ? found : undefined;
}

export type NetworkSpec = Pick<Network, "IPAM" | "Options"> & { readonly settings: Fields };

export function networkSpec(args: Bound<typeof networkArguments>): NetworkSpec {
  const all = [...args.ipam_pools, args];
  if (args.validate_ip_addrs) checkAddresses(all.flatMap(({ subnet, iprange, gateway }) => [subnet, iprange, gateway]));
  const Config = all
    .map((pool) =>
      withoutUndefined({
        Subnet: pool.subnet,
        IPRange: pool.iprange,
        Gateway: pool.gateway,
        AuxiliaryAddresses: pool.aux_addresses,
      }),
    )
    .filter((pool) => !isEmpty(pool));
  const settings = withoutUndefined({
    ...{ Driver: args.driver, Scope: args.scope, Labels: args.labels, EnableIPv6: args.enable_ipv6 },
    ...{ Internal: args.internal, Attachable: args.attachable, Ingress: args.ingress },
  });
  return { settings, Options: args.options, IPAM: { Driver: args.ipam_driver, Options: args.ipam_opts, Config } };
}

/** Options that an engine sets by itself. */
const OWN_OPTIONS = /^com\.docker\.network\.(enable_ipv[46]|driver\.overlay\.vxlanid_list)$/;

const isV6 = (pool: Fields): boolean => String(pool.Subnet).includes(":");

/** The engine chooses a gateway that is not given, and a subnet for each family of addresses that has none. */
function hasPools(found: readonly Fields[], wanted: readonly Fields[]): boolean {
  const chosen = (pool: Fields): boolean => !pool.IPRange && !wanted.some((one) => isV6(one) === isV6(pool));
  const matches = (pool: Fields, one: Fields): boolean =>
    isEmpty(differences(pool, { IPRange: null, AuxiliaryAddresses: null, ...one }));
  const rest = found.filter((pool) => !chosen(pool));
  return rest.length === wanted.length && wanted.every((one) => rest.some((pool) => matches(pool, one)));
}

export function networkChanges(
  { settings, Options, IPAM }: NetworkSpec,
  found: Network,
): Record<string, Differences[string] | Differences> {
  const own = Object.entries(found.Options ?? {}).filter(([key]) => OWN_OPTIONS.test(key));
  const pools = hasPools(found.IPAM.Config ?? [], IPAM.Config ?? []) ? found.IPAM.Config : IPAM.Config;
  const addresses = differences(found.IPAM as Fields, { ...IPAM, Config: pools } as Fields);
  return {
    ...differences(found as unknown as Fields, { ...settings, Options: { ...Object.fromEntries(own), ...Options } }),
    ...(isEmpty(addresses) ? {} : { IPAM: addresses }),
  };
}
