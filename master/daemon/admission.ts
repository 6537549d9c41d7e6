// Decides about each peer that has proved a key.
import { UserError } from "../../shared/errors.ts";
import type { KeyStatus } from "../../shared/protocol/messages.ts";
import type { Link } from "../gateway/links.ts";
import type { Daemon } from "./assemble.ts";
import { masterOptions } from "./master.options.ts";

const LINKS_PER_KEY = 256;
/** Strangers can knock without end, so only so many of their repeated visits are told of each second. */
const REPEATS_PER_SECOND = 10;

const ACTS = { accepted: "accept", pending: "pend", rejected: "reject", denied: "denied" };

export function admission(daemon: Daemon): (link: Link) => Promise<KeyStatus> {
  const { keys, links, bus, log } = daemon;
  let repeats = { second: 0, count: 0 };

  function hasRoomForRepeat(): boolean {
    const second = Math.floor(performance.now() / 1000);
    if (repeats.second !== second) repeats = { second, count: 0 };
    return ++repeats.count <= REPEATS_PER_SECOND;
  }

  function tell({ id, publicKey, address }: Link, status: KeyStatus): void {
    const result = status === "accepted" || status === "pending";
    if (masterOptions.read(daemon.config).auth_events)
      bus.announce("salt/auth", { result, act: ACTS[status], id, pub: publicKey });
    if (status === "pending") log.info(`${id} at ${address} waits for its key to be accepted.`);
    if (status !== "denied") return;
    log.warning(`${address} claims to be ${id}, with another key. If ${id} was rebuilt, delete its old key.`);
  }

  return async (link) => {
    const { id } = link;
    const isNew = await keys.offer(link);
    const status = keys.statusOf(link);
    if (!status) throw new UserError("Its key was deleted just now. It may ask again.");
    if (links.of(id).length >= LINKS_PER_KEY)
      throw new UserError(`${id} has ${LINKS_PER_KEY} connections open already.`);
    if (isNew || status === "accepted" || hasRoomForRepeat()) tell(link, status);
    if (status === "accepted" || status === "pending") links.add(link);
    if (status === "accepted") link.admit();
    return status;
  };
}
