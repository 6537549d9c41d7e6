import dns from "node:dns/promises";
import type { Config } from "../../../shared/config/config.ts";
import { messageOf } from "../../../shared/errors.ts";
import { flag, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import type { Address } from "../../daemon/masters.ts";
import { establishedTcp } from "../network/sockets.ts";

async function addressOf(master: string, config: Config): Promise<Address> {
  const { masterAddresses } = await import("../../daemon/masters.ts");
  return masterAddresses({ ...config, written: new Map([...config.written, ["master", master]]) })[0] as Address;
}

export const master = defineFunction({
  summary: "Whether this machine has a connection to a master. None if the name does not resolve.",
  effect: "reads",
  args: {
    master: optional(text("The master, as HOST or HOST:PORT.")),
    connected: optional(flag("The answer that is expected. Another fires an event on the minion's bus."), true),
  },
  async run({ master, connected }, { config, fireEvent }) {
    if (!master) return null;
    const { host, port } = await addressOf(master, config);
    const addresses = (await dns.lookup(host, { all: true }).catch(() => [])).map(({ address }) => address);
    if (!addresses.length) return null;
    const isLinked = establishedTcp().some(({ remote }) => remote.port === port && addresses.includes(remote.address));
    if (isLinked !== connected) await fireEvent(`__master_${isLinked ? "" : "dis"}connected`, { master }, "local");
    return isLinked;
  },
});

export const ping_master = defineFunction({
  summary: "Whether a master answers at an address.",
  notes: "The minion does not say who it is, and does not check which master answers.",
  effect: "reads",
  args: { master: text("The master, as HOST or HOST:PORT.") },
  async run({ master }, { config, log }) {
    if (!master) return false;
    const { dial } = await import("../../../shared/protocol/dial.ts");
    const address = await addressOf(master, config);
    try {
      (await dial({ ...address, trust() {} })).peer.close();
      return true;
    } catch (error) {
      log.info(`The master ${master} does not answer: ${messageOf(error)}`);
      return false;
    }
  },
});
