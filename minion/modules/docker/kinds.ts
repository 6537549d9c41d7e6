// The ways in which Salt's Docker arguments may be written. Each reader gives the form that the API takes.
import { isIP } from "node:net";
import { UserError } from "../../../shared/errors.ts";
import { type Arg, flag, kind, listOf, optional, readAs, text, words } from "../../../shared/functions/args.ts";
import { str } from "../../../shared/values/repr.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import {
  asList,
  type Dict,
  isDict,
  isList,
  type Plain,
  toPlain,
  truthy,
  type Value,
} from "../../../shared/values/value.ts";

export const translation = {
  skip_translate: optional(words("Not needed: every argument takes both its short form and docker-py's.")),
  ignore_collisions: optional(flag("Not needed: an argument wins over its alias.")),
  validate_ip_addrs: optional(flag("Check IP addresses before the engine sees them."), true),
};

export function checkAddresses(addresses: readonly (string | undefined)[]): void {
  const wrong = addresses.find((address) => address && !isIP(address.replace(/\/\d+$/, "")));
  if (wrong) throw new UserError(`'${wrong}' is not an IP address.`);
}

const itemsOf = (value: Value): Value[] => (typeof value === "string" ? (readAs(words(), value) ?? []) : asList(value));

/** A mapping, or a list of mappings, as one. */
export const merged = (value: Value): Dict | undefined =>
  asList(value).every(isDict) ? new Map(asList(value).flatMap((item) => [...(item as Dict)])) : undefined;

/** Reads each item of a list. One that is a mapping is taken to be in the API's form. */
const each = (type: string, read: (item: string) => Plain | undefined): ((doc: string) => Arg<Plain[]>) =>
  kind(`a list of ${type}`, (value) => {
    const items = itemsOf(value).map((item) => (isDict(item) ? toPlain(item) : read(str(item))));
    return items.includes(undefined) ? undefined : (items as Plain[]);
  });

function readPairs(value: Value, separator: string, bare?: string): Record<string, string> | undefined {
  const entries = itemsOf(value).flatMap((item): [string, string | undefined][] => {
    if (isDict(item)) return [...item].map(([key, one]) => [str(key), str(one ?? "")]);
    const [key = "", ...rest] = str(item).split(separator);
    return [[key, rest.length ? rest.join(separator) : bare]];
  });
  return entries.every(([, one]) => one !== undefined)
    ? (Object.fromEntries(entries) as Record<string, string>)
    : undefined;
}

export const pairs = kind("a mapping, or a list of KEY=VALUE", (value) => readPairs(value, "="));
export const labels = kind("a mapping, or a list of KEY or KEY=VALUE", (value) => readPairs(value, "=", ""));
export const mounts = kind("a mapping, or a list of PATH[:OPTIONS]", (value) => readPairs(value, ":", ""));

/** Pairs that the API takes as a list of texts. */
export const joined = (separator: string, doc: string, bare?: string): Arg<string[]> =>
  kind(`a mapping, or a list of KEY${separator}VALUE`, (value) => {
    const read = readPairs(value, separator, bare);
    return read && Object.entries(read).map(([key, one]) => key + separator + (one || (bare === undefined ? "" : key)));
  })(doc);

export const command = kind("a list, or a command line", (value) =>
  isList(value) ? readAs(listOf(text()), value) : shellSplit(str(value)),
);

function readBytes(size: string): number | undefined {
  const [, amount, unit = ""] = /^(-?\d+(?:\.\d+)?)\s*([kmg])?b?$/i.exec(size) ?? [];
  return amount ? Math.round(Number(amount) * 1024 ** ["", "k", "m", "g"].indexOf(unit.toLowerCase())) : undefined;
}

export const bytes = kind("a size, such as 512m", (value) => readBytes(str(value)));

export const binds = kind("a list of SOURCE:TARGET[:OPTIONS]", (value) => {
  if (!isDict(value)) return readAs(words(), value);
  return [...value].map(([source, to]) => {
    const mode = isDict(to) ? (to.get("mode") ?? (truthy(to.get("ro")) ? "ro" : "rw")) : "rw";
    return [source, isDict(to) ? (to.get("bind") ?? "") : to, mode].map((part) => str(part)).join(":");
  });
});

export const paths = kind("a list of paths", (value) => {
  const read = readAs(words(), value);
  return read?.every((path) => path.startsWith("/")) ? Object.fromEntries(read.map((path) => [path, {}])) : undefined;
});

export const devices = each("HOST[:CONTAINER[:PERMISSIONS]]", (item) => {
  const [PathOnHost = "", PathInContainer = PathOnHost, CgroupPermissions = "rwm"] = item.split(":");
  return { PathOnHost, PathInContainer, CgroupPermissions };
});

export const perDevice = (field: string, doc: string): Arg<Plain[]> =>
  each("DEVICE:AMOUNT", (item) => {
    const [, Path = "", size = ""] = /^(.+):(.+)$/.exec(item) ?? [];
    const amount = readBytes(size);
    return amount === undefined ? undefined : { Path, [field]: amount };
  })(doc);

export const ulimits = each("NAME=SOFT[:HARD]", (item) => {
  const [, Name, soft, hard = soft] = /^(\w+)=(-?\d+)(?::(-?\d+))?$/.exec(item) ?? [];
  return Name ? { Name, Soft: Number(soft), Hard: Number(hard) } : undefined;
});

export const restartPolicy = kind("no, always, unless-stopped or on-failure[:TIMES]", (value) => {
  if (isDict(value)) return toPlain(value);
  // YAML reads a bare `no` as False.
  const [, Name, times = 0] = /^(no|always|unless-stopped|on-failure)(?::(\d+))?$/.exec(str(value || "no")) ?? [];
  return Name ? { Name, MaximumRetryCount: Number(times) } : undefined;
});

function portRange(range: string): number[] {
  const [first = 0, last = first] = range.split("-").map(Number);
  return last <= 65_535 ? Array.from({ length: last - first + 1 }, (_, i) => first + i) : [];
}

export type PortBindings = Record<string, { HostIp: string; HostPort: string }[]>;

const BINDING = /^(?:(?:\[?(.+?)\]?:)?(\d+(?:-\d+)?)?:)?(\d+(?:-\d+)?)(?:\/(tcp|udp|sctp))?$/i;

/** docker-py's `{CONTAINER: HOST}`, where a host is a port, `[IP, PORT]`, or a list of those. */
function bindingTexts(value: Dict): string[] {
  return [...value].flatMap(([port, host]) => {
    const isOne = !isList(host) || isIP(str(host[0] ?? ""));
    return (isOne ? [host] : host).map((one) => {
      const [first, second] = asList(one).map((part) => str(part ?? ""));
      return `${first && isIP(first) ? `${first}:${second ?? ""}` : (first ?? "")}:${str(port)}`;
    });
  });
}

export const portBindings = kind("a list of [[IP:]HOST_PORT:]PORT[/udp], in quotes", (value) => {
  const made: PortBindings = {};
  for (const item of isDict(value) ? bindingTexts(value) : itemsOf(value)) {
    const [, HostIp = "", hostRange, range, protocol = "tcp"] = BINDING.exec(str(item)) ?? [];
    const [ports, hostPorts] = [range ? portRange(range) : [], hostRange ? portRange(hostRange) : undefined];
    if (!ports.length || (hostPorts && hostPorts.length !== ports.length)) return undefined;
    for (const [i, port] of ports.entries()) {
      const key = `${port}/${protocol.toLowerCase()}`;
      made[key] = [...(made[key] ?? []), { HostIp, HostPort: String(hostPorts?.[i] ?? "") }];
    }
  }
  return made;
});

export const keysOf = (fields: object): Record<string, Plain> =>
  Object.fromEntries(Object.keys(fields).map((key) => [key, {}]));

export const ports = kind("a list of PORT[/udp]", (value) => {
  const read = readAs(
    portBindings(),
    itemsOf(value).map((item) => (isList(item) ? item.map((part) => str(part)).join("/") : item)),
  );
  return read && keysOf(read);
});

const CHECK_FIELDS = ["Test", "Interval", "Timeout", "Retries", "StartPeriod", "StartInterval"];

export const healthcheck = kind("a mapping with any of test, interval, timeout, retries and start_period", (value) => {
  const entries = [...(merged(value) ?? [])].map(([key, one]) => {
    const field = CHECK_FIELDS.find((name) => name.toLowerCase() === str(key).replace("_", "").toLowerCase());
    return [field, field === "Test" && !isList(one) ? ["CMD-SHELL", str(one)] : toPlain(one)];
  });
  return entries.length && entries.every(([field]) => field) ? (Object.fromEntries(entries) as Plain) : undefined;
});
