import os from "node:os";
import { UserError } from "../../shared/errors.ts";
import { dict, flag, mapOf, optional } from "../../shared/functions/args.ts";
import { compileRegex } from "../../shared/values/regex.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, equal, isDict, type Value } from "../../shared/values/value.ts";
import { namesIn, textOf } from "../grains/system.ts";
import { defineBeacon } from "./beacon.ts";

const LINKS = "/sys/class/net";
const PROMISCUOUS = 0x100;

type Reader = (link: string) => Value;

const word = (link: string, file: string): string => textOf(`${LINKS}/${link}/${file}`).trim();
const count = (file: string) => (link: string) => Number(word(link, file));
const queues = (prefix: string) => (link: string) =>
  namesIn(`${LINKS}/${link}/queues`).filter((name) => name.startsWith(prefix)).length;

const ATTRIBUTES = new Map<string, Reader>(
  Object.entries({
    address: (link) => word(link, "address"),
    broadcast: (link) => word(link, "broadcast"),
    carrier: count("carrier"),
    carrier_changes: count("carrier_changes"),
    flags: count("flags"),
    group: count("netdev_group"),
    ifi_type: count("type"),
    ifname: (link) => link,
    index: count("ifindex"),
    ipaddr: (link) =>
      (os.networkInterfaces()[link] ?? []).map(({ address, cidr }) => [address, Number(cidr?.split("/")[1] ?? 0)]),
    kind: (link) => /^DEVTYPE=(.*)$/m.exec(word(link, "uevent"))?.[1] ?? null,
    linkmode: count("link_mode"),
    mtu: count("mtu"),
    num_rx_queues: queues("rx-"),
    num_tx_queues: queues("tx-"),
    operstate: (link) => word(link, "operstate").toUpperCase(),
    ports: (link) =>
      namesIn(`${LINKS}/${link}`).flatMap((name) =>
        name.startsWith("lower_") ? [count(`${name}/ifindex`)(link)] : [],
      ),
    promiscuity: (link) => Number((count("flags")(link) & PROMISCUOUS) !== 0),
    txqlen: count("tx_queue_len"),
  } satisfies Record<string, Reader>),
);

function readerOf(attribute: Value): Reader {
  const read = ATTRIBUTES.get(str(attribute));
  if (read) return read;
  throw new UserError(`'${str(attribute)}' cannot be watched. These can: ${[...ATTRIBUTES.keys()].join(", ")}.`);
}

export const network_settings = defineBeacon(
  { interfaces: mapOf(dict()), coalesce: optional(flag(), false) },
  (args) => {
    const watched = [...args.interfaces].map(([name, attributes]) => ({
      name,
      attributes,
      pattern: compileRegex(name),
    }));
    for (const { attributes } of watched) for (const attribute of attributes.keys()) readerOf(attribute);
    let last: Map<string, Dict> | undefined;

    function changeOf(link: string, attributes: Dict, seen: Map<string, Dict>): Dict {
      const now: Dict = new Map([...attributes.keys()].map((attribute) => [attribute, readerOf(attribute)(link)]));
      seen.set(link, new Map([...(seen.get(link) ?? []), ...now]));
      const isNews = ([attribute, value]: [Value, Value]): boolean => {
        const settings = attributes.get(attribute);
        const awaited = isDict(settings) ? (settings.get("onvalue") ?? value) : value;
        return last !== undefined && !equal(last.get(link)?.get(attribute), value) && equal(awaited, value);
      };
      return new Map([...now].filter(isNews));
    }

    return {
      async look(context) {
        const [links, seen, changes] = [namesIn(LINKS), new Map<string, Dict>(), new Map<string, Dict>()];
        for (const { name, attributes, pattern } of watched) {
          for (const link of links.includes(name) ? [name] : links.filter((one) => pattern.search(one))) {
            const change = changeOf(link, attributes, seen);
            if (change.size) changes.set(link, new Map([...(changes.get(link) ?? []), ...change]));
          }
        }
        last = seen;
        if (!args.coalesce || !changes.size)
          return [...changes].map(([tag, change]) => ({ tag, interface: tag, change }));
        await context.refreshGrains();
        return [{ tag: "result", changes }];
      },
    };
  },
);
