// Decides about each peer that has proved a key.
import { UserError } from "../../shared/errors.ts";
import { type KeyStatus, PROTOCOL_VERSION, type TokenFault } from "../../shared/protocol/messages.ts";
import type { Admission, Claim } from "../gateway/gateway.ts";
import type { Link } from "../gateway/links.ts";
import type { JoinToken } from "../keys/tokens.ts";
import { masterOptions } from "../master.options.ts";
import type { Daemon } from "./assemble.ts";

const LINKS_PER_KEY = 256;
/** Strangers can knock without end, so only so many of their repeated visits are told of each second. */
const REPEATS_PER_SECOND = 10;

const ACTS = { accepted: "accept", pending: "pend", rejected: "reject", denied: "denied" };

export function admission(daemon: Daemon): Admission {
  const { keys, tokens, links, bus, log, cluster } = daemon;
  let repeats = { second: 0, count: 0 };

  function hasRoomForRepeat(): boolean {
    const second = Math.floor(performance.now() / 1000);
    if (repeats.second !== second) repeats = { second, count: 0 };
    return ++repeats.count <= REPEATS_PER_SECOND;
  }

  function tell({ id, publicKey, address }: Link, status: KeyStatus, fault: TokenFault | undefined): void {
    const result = status === "accepted" || status === "pending";
    if (masterOptions.read(daemon.config).auth_events)
      bus.announce("salt/auth", { result, act: ACTS[status], id, pub: publicKey });
    if (fault) log.warning(`The join token of ${id} at ${address} was refused: ${fault}.`);
    if (status === "pending") log.info(`${id} at ${address} waits for its key to be accepted.`);
    if (status !== "denied") return;
    log.warning(`${address} claims to be ${id}, with another key. If ${id} was rebuilt, delete its old key.`);
  }

  async function judge(id: string, token: string): Promise<JoinToken | TokenFault> {
    const found = await tokens.check(token, id);
    return typeof found === "string" || keys.isFree(id) ? found : "id taken";
  }

  async function redeem(link: Link, token: string): Promise<TokenFault | undefined> {
    const found = await judge(link.id, token);
    if (typeof found === "string") return found;
    if (!(await keys.join(link, found))) return keys.isFree(link.id) ? "used up" : "id taken";
    log.info(`${link.id} at ${link.address} has joined with the token ${found.name}.`);
    return undefined;
  }

  /** A minion that was cut off in a rotation cannot know which of its two keys the master has. */
  const heldKey = ({ id, publicKey, nextKey }: Claim): string =>
    nextKey && keys.statusOf({ id, publicKey: nextKey }) === "accepted" ? nextKey : publicKey;

  async function catchUp(): Promise<void> {
    if (cluster?.lease.isCutOff) throw new UserError("This master cannot reach its store.");
    await cluster?.messages.catchUp();
  }

  return {
    async chooseKey(claim) {
      await catchUp();
      const { id, nextKey } = claim;
      const isRotating = nextKey && nextKey !== claim.publicKey && keys.statusOf(claim) === "accepted";
      if (isRotating && (await keys.rotate(claim, nextKey))) log.info(`${id} has rotated its key.`);
      return heldKey(claim);
    },

    async greet(link, token) {
      const { id } = link;
      const fault = token && keys.statusOf(link) !== "accepted" ? await redeem(link, token) : undefined;
      const isNew = await keys.offer(link);
      const status = keys.statusOf(link);
      if (!status) throw new UserError("Its key was deleted just now. It may ask again.");
      if (links.of(id).length >= LINKS_PER_KEY)
        throw new UserError(`${id} has ${LINKS_PER_KEY} connections open already.`);
      const tokenFault = status === "accepted" ? undefined : fault;
      if (isNew || status === "accepted" || hasRoomForRepeat()) tell(link, status, tokenFault);
      if (status === "accepted" || status === "pending") links.add(link);
      if (status === "accepted") link.admit();
      return { status, tokenFault };
    },

    async inquire(claim, token) {
      await catchUp();
      const { id } = claim;
      const status = keys.statusOf({ id, publicKey: heldKey(claim) });
      const found = token && status !== "accepted" ? await judge(id, token) : undefined;
      const tokenFault = typeof found === "string" ? (found as TokenFault) : undefined;
      return {
        status,
        tokenFault,
        isConnected: status === "accepted" && links.serving(id) !== undefined,
        version: PROTOCOL_VERSION,
        time: Date.now(),
      };
    },
  };
}
