// The minion's key, and the fingerprint of the master that it trusts.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import nacl from "tweetnacl";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { codeOf, UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import type { Identity } from "../../shared/protocol/dial.ts";
import { isMinionId } from "../../shared/protocol/messages.ts";
import { linkOptions } from "../minion.options.ts";

const keyFile = (config: Config): string => path.join(ownFolder(config, "keys"), "minion.key");
const pinFile = (config: Config): string => path.join(ownFolder(config, "keys"), "master.finger");

/** Of two processes that start together, one makes the key and both use it. */
function createKey(file: string): void {
  const { secretKey } = nacl.sign.keyPair.fromSeed(randomBytes(nacl.sign.seedLength));
  const draft = `${file}.${process.pid}`;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(draft, `${Buffer.from(secretKey).toString("base64")}\n`, { mode: 0o600, sync: true });
  try {
    fs.linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    fs.rmSync(draft);
  }
}

export function loadIdentity(config: Config): Identity {
  if (!isMinionId(config.id)) {
    const rule = "It may hold no slash, comma, glob sign or control character, and may not start with a dot.";
    throw new UserError(`${JSON.stringify(config.id)} cannot be a minion's id. ${rule}`, config.places.get("id"));
  }
  const file = keyFile(config);
  if (!fs.existsSync(file)) createKey(file);
  if (fs.statSync(file).mode & 0o077) fs.chmodSync(file, 0o600);
  const secretKey = Buffer.from(fs.readFileSync(file, "utf8"), "base64");
  if (secretKey.length !== nacl.sign.secretKeyLength) {
    throw new UserError("This key is damaged. Restore it, or remove it and have the master accept a new one.", {
      file,
    });
  }
  const { publicKey } = nacl.sign.keyPair.fromSecretKey(secretKey);
  return { id: config.id, publicKey, sign: (text) => nacl.sign.detached(text, secretKey) };
}

/** The fingerprint of the master that this minion last trusted. */
export const pinnedMaster = (config: Config): string | undefined =>
  readIfThere(pinFile(config))?.toString().trim() || undefined;

const digits = (fingerprint: string): string => fingerprint.toLowerCase().replace(/[:\s]/g, "");

/** Throws unless `shown` is in `master_finger` or, without that option, is the first one that was ever seen. */
export function trustMaster(config: Config, shown: string): void {
  const wanted = linkOptions.read(config).master_finger?.filter(Boolean) ?? [];
  const pinned = pinnedMaster(config);
  if (wanted.length && !wanted.map(digits).includes(digits(shown))) {
    throw new UserError(`Its fingerprint is ${shown}, which is not the one in the option master_finger.`);
  }
  if (pinned === shown) return;
  if (pinned && !wanted.length) {
    const remedy = `If the master's key was changed on purpose, set master_finger or remove ${pinFile(config)}.`;
    throw new UserError(`Its fingerprint is ${shown}, but this minion trusts ${pinned}. ${remedy}`);
  }
  replaceFile(pinFile(config), `${shown}\n`, { mode: 0o600, sync: true, makeFolders: true });
}
