// The keys that apt trusts: for one repository in its `signed-by` file, or for all in /etc/apt/trusted.gpg.d.
import fs from "node:fs";
import { UserError } from "../../../../shared/errors.ts";
import { requireSource } from "../../../../shared/files/source.ts";
import { withoutCredentials } from "../../../../shared/files/url.ts";
import { kind } from "../../../../shared/functions/args.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import { readIfThere, replaceFile } from "../../../../shared/host/atomic.ts";
import { expandGlob } from "../../../../shared/host/glob.ts";
import { request } from "../../../../shared/host/http.ts";
import { str } from "../../../../shared/values/repr.ts";
import { asList, isInt, type Value } from "../../../../shared/values/value.ts";
import { hasId, keyringContent, type PublicKey, readKeys } from "./openpgp.ts";

const TRUSTED = "/etc/apt/trusted.gpg";
export const KEYRINGS = "/etc/apt/keyrings";

/** YAML makes a number of `0x1A2B3C4D`, and of an id that happens to have no letter. */
function readId(value: Value): string {
  const isDecimal = isInt(value) && [8, 16, 40].includes(str(value).length);
  const id = isInt(value) && !isDecimal ? value.toString(16).padStart(8, "0") : str(value);
  return id.replace(/^0x|\s/gi, "").toUpperCase();
}

export const keyIds = kind("a key's id or fingerprint in hex, or a list of them", (value) => {
  const ids = asList(value).map(readId).filter(Boolean);
  return ids.every((id) => /^[\dA-F]{8,}$/.test(id)) ? ids : undefined;
});

export interface KeySource {
  readonly key_url?: string;
  readonly key_text?: string;
  readonly keyid?: readonly string[];
  readonly keyserver?: string;
  readonly saltenv?: string;
}

export const trustedKeyrings = (): string[] => [
  TRUSTED,
  ...expandGlob(`${TRUSTED}.d/*.gpg`),
  ...expandGlob(`${TRUSTED}.d/*.asc`),
];

export const keysIn = (file: string): PublicKey[] => readKeys(readIfThere(file) ?? Buffer.alloc(0));

/** The ids that the keyring, or else all the trusted ones, lack. */
export function missingIds(ids: readonly string[], keyring?: string): string[] {
  const known = (keyring ? [keyring] : trustedKeyrings()).flatMap(keysIn);
  return ids.filter((id) => !known.some((key) => hasId(key, id)));
}

/** A key server may answer with more than it was asked for, so only the key with that id is taken. */
async function lookUp(id: string, keyserver: string, context: Context): Promise<PublicKey[]> {
  const [, scheme = "hkp", host = ""] = /^(?:(\w+):\/\/)?([^/]*)/.exec(keyserver) ?? [];
  const port = scheme === "hkp" && !/:\d+$/.test(host) ? ":11371" : "";
  const origin = `${scheme.replace("hkp", "http")}://${host}${port}`;
  const { status, body } = await request(`${origin}/pks/lookup?op=get&options=mr&search=0x${id}`, {
    signal: context.job.signal,
  });
  const keys = status === 200 ? readKeys(body).filter((key) => hasId(key, id)) : [];
  if (keys.length > 1)
    throw new UserError(`${keyserver} has several keys with the id ${id}. Give the whole fingerprint.`);
  if (!keys.length) throw new UserError(`${keyserver} gave no key with the id ${id} (status ${status}).`);
  return keys;
}

export async function fetchKeys(
  source: KeySource,
  keyring: string | undefined,
  context: Context,
): Promise<PublicKey[]> {
  const { key_url, key_text, keyid = [], keyserver, saltenv } = source;
  if (key_url || key_text) {
    const content = key_url
      ? fs.readFileSync(await requireSource(context, key_url, { saltenv }))
      : Buffer.from(key_text ?? "");
    const keys = readKeys(content);
    if (keys.length) return keys;
    throw new UserError(`${key_url ? withoutCredentials(key_url) : "key_text"} holds no OpenPGP public key.`);
  }
  const keys: PublicKey[] = [];
  for (const id of missingIds(keyid, keyring)) {
    if (!keyserver) throw new UserError("keyid needs a keyserver to fetch the key from.");
    keys.push(...(await lookUp(id, keyserver, context)));
  }
  return keys;
}

const idOf = (key: PublicKey): string => key.fingerprints[0] ?? "";

/** The keys that are not yet where apt looks, or that have been renewed since. */
export function newKeys(keys: readonly PublicKey[], keyring?: string): PublicKey[] {
  const known = (keyring ? [keyring] : trustedKeyrings()).flatMap(keysIn);
  return keys.filter((key) => !known.some((one) => one.bytes.equals(key.bytes)));
}

function writeKeyring(file: string, keys: readonly PublicKey[]): void {
  if (!keys.length) fs.rmSync(file);
  // apt checks signatures as a user of its own.
  else replaceFile(file, keyringContent(file, keys), { mode: 0o644, makeFolders: true });
}

/** Other keys in a keyring stay there. */
export function addKeys(keys: readonly PublicKey[], keyring?: string): void {
  for (const key of newKeys(keys, keyring)) {
    const holder = (): string | undefined => trustedKeyrings().find((file) => !missingIds([idOf(key)], file).length);
    const file = keyring ?? holder() ?? `${TRUSTED}.d/${idOf(key)}.gpg`;
    writeKeyring(file, [...keysIn(file).filter((one) => idOf(one) !== idOf(key)), key]);
  }
}

/** A keyring that is left empty goes too. Gives whether there was such a key. */
export function removeKey(id: string, keyrings: readonly string[]): boolean {
  const holders = keyrings.filter((file) => !missingIds([id], file).length);
  for (const file of holders)
    writeKeyring(
      file,
      keysIn(file).filter((key) => !hasId(key, id)),
    );
  return holders.length > 0;
}
