// A container's places on networks.
import { kind, optional, text, words } from "../../../shared/functions/args.ts";
import { tryBind } from "../../../shared/functions/bind.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, isDict, type Value } from "../../../shared/values/value.ts";
import { type Differences, differences, isEmpty, withoutUndefined } from "./difference.ts";
import { at, type Engine, type Fields } from "./engine.ts";
import { joined, merged } from "./kinds.ts";

export interface Endpoint {
  readonly Aliases?: string[] | null;
  readonly Links?: string[] | null;
  readonly IPAMConfig?: { IPv4Address?: string; IPv6Address?: string; LinkLocalIPs?: string[] } | null;
}

export type Endpoints = ReadonlyMap<string, Endpoint>;

const SETTINGS = {
  aliases: optional(words()),
  links: optional(joined(":", "", "")),
  ipv4_address: optional(text()),
  ipv6_address: optional(text()),
  link_local_ips: optional(words()),
};

function readEndpoint(value: Value): Endpoint | undefined {
  const written = merged(value);
  const { bound, problems } = tryBind({ args: SETTINGS }, [], written ?? new Map());
  if (!written || problems.length) return undefined;
  const IPAMConfig = withoutUndefined({
    IPv4Address: bound.ipv4_address,
    IPv6Address: bound.ipv6_address,
    LinkLocalIPs: bound.link_local_ips,
  });
  return { Aliases: bound.aliases, Links: bound.links, IPAMConfig: isEmpty(IPAMConfig) ? undefined : IPAMConfig };
}

export const endpoints = kind(`a list of networks, each with any of ${Object.keys(SETTINGS).join(", ")}`, (value) => {
  const entries = asList(value).flatMap((item): [Value, Value][] => (isDict(item) ? [...item] : [[item, null]]));
  const read = new Map(entries.map(([name, settings]) => [str(name), readEndpoint(settings)]));
  return [...read.values()].includes(undefined) ? undefined : (read as Endpoints);
});

export const connect = (engine: Engine, network: string, Container: string, endpoint: Endpoint = {}): Promise<void> => {
  const { Aliases, Links, IPAMConfig } = endpoint;
  return engine.ask("POST", at`/networks/${network}/connect`, {
    json: { Container, EndpointConfig: { Aliases, Links, IPAMConfig } },
  });
};

export const disconnect = (engine: Engine, network: string, Container: string): Promise<void> =>
  engine.ask("POST", at`/networks/${network}/disconnect`, { json: { Container } });

interface Attached {
  readonly Id: string;
  readonly Config: Fields;
  readonly NetworkSettings: { readonly Networks: Record<string, Endpoint> | null };
}

/** For each network that differs from what is wanted, how. */
export function endpointChanges(
  { Id, Config, NetworkSettings }: Attached,
  wanted: Endpoints,
): Record<string, Differences> {
  // Older engines add these two aliases themselves.
  const isOwn = (alias: string): boolean => alias !== Id.slice(0, 12) && alias !== Config.Hostname;
  const flat = (endpoint: Endpoint | undefined): Fields => {
    const { IPv4Address, IPv6Address, LinkLocalIPs } = endpoint?.IPAMConfig ?? {};
    const IPConfiguration = endpoint ? (IPv4Address || IPv6Address ? "static" : "automatic") : "not connected";
    return {
      IPConfiguration,
      IPv4Address,
      IPv6Address,
      LinkLocalIPs,
      Links: endpoint?.Links,
      Aliases: endpoint?.Aliases?.filter(isOwn),
    };
  };
  const found = new Map(Object.entries(NetworkSettings.Networks ?? {}));
  const all = [...new Set([...found.keys(), ...wanted.keys()])].map(
    (name) => [name, differences(flat(found.get(name)), flat(wanted.get(name)))] as const,
  );
  return Object.fromEntries(all.filter(([, changes]) => !isEmpty(changes)));
}

/** Joins new networks before it leaves old ones, so that a running container is not cut off in between. */
export async function attach(engine: Engine, container: Attached, wanted: Endpoints): Promise<void> {
  const differing = Object.keys(endpointChanges(container, wanted));
  const isOn = (name: string): boolean => Object.hasOwn(container.NetworkSettings.Networks ?? {}, name);
  for (const name of differing.sort((a, b) => Number(isOn(a)) - Number(isOn(b)))) {
    if (isOn(name)) await disconnect(engine, name, container.Id);
    if (wanted.has(name)) await connect(engine, name, container.Id, wanted.get(name));
  }
}
