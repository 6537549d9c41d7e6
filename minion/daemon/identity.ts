// The minion's secrets: its key, the next one while it is being rotated, and its join token until it is accepted.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import nacl from "tweetnacl";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { codeOf, UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile, syncPath } from "../../shared/host/atomic.ts";
import type { Identity, Signer } from "../../shared/protocol/dial.ts";
import { readPrivateKey } from "../../shared/protocol/key-text.ts";
import { isMinionId } from "../../shared/protocol/messages.ts";
import { namedMasters } from "./pin.ts";

export const keyFile = (config: Config): string => path.join(ownFolder(config, "keys"), "minion.key");
const nextKeyFile = (config: Config): string => `${keyFile(config)}.next`;
export const tokenFile = (config: Config): string => path.join(ownFolder(config, "keys"), "join.token");

export function writeSecret(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, `${text.trim()}\n`, { mode: 0o600, sync: true });
}

/** Of two processes that start together, one makes the key and both use it. */
function createKey(file: string): void {
  const { secretKey } = nacl.sign.keyPair.fromSeed(randomBytes(nacl.sign.seedLength));
  const draft = `${file}.${process.pid}`;
  writeSecret(draft, Buffer.from(secretKey).toString("base64"));
  try {
    fs.linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    fs.rmSync(draft);
  }
  // A master must never hold a key whose file a power cut can still take away.
  syncPath(path.dirname(file));
}

export const signerOf = (secretKey: Uint8Array): Signer => ({
  publicKey: nacl.sign.keyPair.fromSecretKey(secretKey).publicKey,
  sign: (text) => nacl.sign.detached(text, secretKey),
});

export function readKey(file: string): Signer | undefined {
  const text = readIfThere(file)?.toString();
  if (text === undefined) return undefined;
  const secretKey = readPrivateKey(text);
  if (secretKey) return signerOf(secretKey);
  const remedy = "Restore it, or remove it and have the master accept a new one.";
  throw new UserError(`This key is damaged, or is no Ed25519 private key. ${remedy}`, { file });
}

export function checkId({ id, places }: Pick<Config, "id" | "places">): void {
  if (isMinionId(id)) return;
  const rule = "It may hold no slash, comma, glob sign or control character, and may not start with a dot.";
  throw new UserError(`${JSON.stringify(id)} cannot be a minion's id. ${rule}`, places.get("id"));
}

/** Load it anew for each link: another process may have rotated the key. It makes the key if there is none. */
export function loadIdentity(config: Config): Identity {
  checkId(config);
  const file = keyFile(config);
  if (!fs.existsSync(file)) createKey(file);
  if (fs.statSync(file).mode & 0o077) fs.chmodSync(file, 0o600);
  // In this order, the new key is not missed if it changes its name in between.
  const next = readKey(nextKeyFile(config));
  return { id: config.id, ...(readKey(file) as Signer), next };
}

/** Makes the next key, unless one waits already. Every greeting offers it until a master has taken it. */
export function beginRotation(config: Config): void {
  if (!fs.existsSync(nextKeyFile(config))) createKey(nextKeyFile(config));
}

/** Called once the master holds `next`. Another process may have finished this rotation, and begun a further one. */
export function finishRotation(config: Config, next: Signer): void {
  const waiting = readKey(nextKeyFile(config));
  if (!waiting || Buffer.compare(waiting.publicKey, next.publicKey) !== 0) return;
  try {
    fs.renameSync(nextKeyFile(config), keyFile(config));
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

/** A master that was merely the first one seen could be anyone's, so only one named in `master_finger` gets the token. */
export function tokenToOffer(config: Config): string | undefined {
  return (namedMasters(config).length > 0 && readIfThere(tokenFile(config))?.toString().trim()) || undefined;
}

export const dropToken = (config: Config): void => fs.rmSync(tokenFile(config), { force: true });
