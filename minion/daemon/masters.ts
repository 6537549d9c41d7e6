// Finds a master that answers, and greets it.
import type { Config } from "../../shared/config/config.ts";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { type Dialled, type DialOptions, dial, type Identity } from "../../shared/protocol/dial.ts";
import { fingerprint } from "../../shared/protocol/identity.ts";
import type { TokenFault, Welcome } from "../../shared/protocol/messages.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { linkOptions } from "../minion.options.ts";
import { firstAnswer } from "./first-answer.ts";
import { dropToken, finishRotation, loadIdentity, tokenToOffer } from "./identity.ts";
import { trustMaster } from "./pin.ts";

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Greeted extends Dialled, Welcome {
  readonly name: string;
  readonly identity: Identity;
}

/** How long a master may be silent before the next is dialled too. */
const HEAD_START_MS = 2000;

const CAUSES: Record<string, string | undefined> = {
  ECONNREFUSED: "Nothing listens on that port.",
  ENOTFOUND: "There is no host of that name. Set the option 'master'.",
  EAI_AGAIN: "Its name cannot be looked up now.",
  ECONNRESET: "It hung up. If it is a master of Salt's, it speaks another protocol.",
};

export const describeFailure = (error: unknown): string => CAUSES[codeOf(error) ?? ""] ?? messageOf(error);

export const nameOf = ({ host, port }: Address): string =>
  host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;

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

const NEW_TOKEN = "Make another with 'master keys token', and give it to 'minion install --token'.";

export const TOKEN_FAULTS: Readonly<Record<TokenFault, string>> = {
  unknown: `The master does not know the join token: it is mistyped, revoked or long expired. ${NEW_TOKEN}`,
  expired: `The join token has expired. ${NEW_TOKEN}`,
  "used up": `The join token has no use left. ${NEW_TOKEN}`,
  "other id": "The join token is for other ids. Run 'minion install' with an --id that it allows, or another token.",
  "id taken": "The join token was not used: it never replaces an accepted key, or lifts a rejection.",
};

/** Why a key is not accepted, and what to do. */
export function describeStatus(greeted: Pick<Greeted, "name" | "status" | "identity" | "tokenFault">): string {
  const { name, status, identity, tokenFault } = greeted;
  const [id, token] = [shellQuote(identity.id), tokenFault ? `${TOKEN_FAULTS[tokenFault]} ` : ""];
  if (status === "pending") {
    return `${token}The master ${name} has not accepted this minion's key yet. There, run 'master keys accept ${id}'. The key's fingerprint is ${fingerprint(identity.publicKey)}.`;
  }
  const why = status === "denied" ? `knows another key by the id ${id}` : "has rejected this minion's key";
  return `${token}The master ${name} ${why}. If this is the right machine, run 'master keys delete ${id}' there, and accept it anew.`;
}

export interface Search extends Pick<DialOptions, "dispatch" | "onFault"> {
  /** The name of the master that was used last. The others come before it. */
  readonly last?: string;
  /** Dial a silent address again meanwhile, since a balancer may then choose another master. */
  readonly redial?: boolean;
}

function inOrder(config: Config, last: string | undefined): Address[] {
  const { random_master, master_shuffle } = linkOptions.read(config);
  const left = masterAddresses(config);
  const draw = (): number => (random_master || master_shuffle ? Math.floor(Math.random() * left.length) : 0);
  const all = [...left].flatMap(() => left.splice(draw(), 1));
  const next = all.findIndex((address) => nameOf(address) === last) + 1;
  return [...all.slice(next), ...all.slice(0, next)];
}

async function greet(config: Config, address: Address, options: Partial<DialOptions>): Promise<Greeted> {
  const dialled = await dial({
    ...address,
    ...options,
    trust: (shown, earlier) => trustMaster(config, shown, earlier),
  });
  try {
    const identity = loadIdentity(config);
    const welcome = await dialled.hello(identity, tokenToOffer(config));
    if (welcome.hasRotated && identity.next) finishRotation(config, identity.next);
    if (welcome.status === "accepted") dropToken(config);
    return { ...dialled, ...welcome, name: nameOf(address), identity };
  } catch (error) {
    dialled.peer.close();
    throw error;
  }
}

/** The first master that takes the key, or else one that refused it. The error says why each failed. */
export async function greetMaster(config: Config, { last, redial, ...options }: Search = {}): Promise<Greeted> {
  const candidates = inOrder(config, last);
  const failures = new Set<string>();
  let refusal: Greeted | undefined;
  const attempt = async (address: Address, signal: AbortSignal): Promise<Greeted | undefined> => {
    try {
      const greeted = await greet(config, address, { ...options, signal });
      if (greeted.status === "accepted" || greeted.status === "pending") return greeted;
      greeted.peer.close();
      refusal ??= greeted;
    } catch (error) {
      failures.add(`Cannot use the master ${nameOf(address)}: ${describeFailure(error)}`);
    }
    return undefined;
  };
  const spares = redial ? [...candidates, ...candidates] : [];
  const greeted = (await firstAnswer({ candidates, spares, headStartMs: HEAD_START_MS, attempt })) ?? refusal;
  if (greeted) return greeted;
  throw new UserError([...failures].sort().join(" "));
}

/** `greetMaster` for a command, which waits no longer than the option `auth_timeout`. */
export function greetMasterOnce(config: Config, last?: string): Promise<Greeted> {
  const seconds = linkOptions.read(config).auth_timeout;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new UserError(`No master answered in ${seconds} s.`)), seconds * 1000);
    greetMaster(config, { last, redial: true })
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
