// Finds a master that answers, and greets it.
import type { Config } from "../../shared/config/config.ts";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { type Dialled, type DialOptions, dial, type Identity } from "../../shared/protocol/dial.ts";
import { fingerprint } from "../../shared/protocol/identity.ts";
import type { KeyStatus } from "../../shared/protocol/messages.ts";
import { linkOptions } from "../minion.options.ts";
import { trustMaster } from "./identity.ts";

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Greeted extends Dialled {
  readonly name: string;
  readonly status: KeyStatus;
}

const CAUSES: Record<string, string | undefined> = {
  ECONNREFUSED: "Nothing listens on that port.",
  ENOTFOUND: "There is no host of that name. Set the option 'master'.",
  EAI_AGAIN: "Its name cannot be looked up now.",
  ECONNRESET: "It hung up. If it is a master of Salt's, it speaks another protocol.",
};

export function masterAddresses(config: Config): Address[] {
  const { master = ["salt"], master_port } = linkOptions.read(config);
  const addresses = master.map((written) => {
    const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::(.*))?$/.exec(written.trim()) ?? [];
    const isBareV6 = !bracketed && written.split(":").length > 2;
    const address = isBareV6
      ? { host: written, port: master_port }
      : { host: bracketed ?? plain ?? "", port: Number(port ?? master_port) };
    if (address.host && Number.isInteger(address.port) && address.port > 0 && address.port < 65_536) return address;
    throw new UserError(
      `The master '${written}' must be HOST or HOST:PORT, with a port up to 65535.`,
      config.places.get("master"),
    );
  });
  if (!addresses.length) throw new UserError("The option 'master' names no master.", config.places.get("master"));
  return addresses;
}

export function describeStatus({ name, status }: Greeted, { id, publicKey }: Identity): string {
  if (status === "pending") {
    return `The master ${name} has not accepted this minion's key yet. There, run 'salt-key -a ${id}'. Its fingerprint is ${fingerprint(publicKey)}.`;
  }
  const why = status === "denied" ? `knows another key by the id ${id}` : "has rejected this minion's key";
  return `The master ${name} ${why}. If this is the right machine, run 'salt-key -d ${id}' there, and accept it anew.`;
}

/** Tries each master in turn. The error says why each failed. */
export async function greetMaster(
  config: Config,
  identity: Identity,
  options: Pick<DialOptions, "dispatch" | "onFault"> = {},
): Promise<Greeted> {
  const { random_master, master_shuffle } = linkOptions.read(config);
  const left = masterAddresses(config);
  const failures: string[] = [];
  while (left.length) {
    const [address] = left.splice(random_master || master_shuffle ? Math.floor(Math.random() * left.length) : 0, 1) as [
      Address,
    ];
    const name = address.host.includes(":") ? `[${address.host}]:${address.port}` : `${address.host}:${address.port}`;
    let dialled: Dialled | undefined;
    try {
      dialled = await dial({ ...address, ...options, trust: (shown) => trustMaster(config, shown) });
      return { ...dialled, name, status: await dialled.hello(identity) };
    } catch (error) {
      dialled?.peer.close();
      failures.push(`Cannot use the master ${name}: ${CAUSES[codeOf(error) ?? ""] ?? messageOf(error)}`);
    }
  }
  throw new UserError(failures.sort().join(" "));
}
