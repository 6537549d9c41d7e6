// known_hosts. Lines with a marker (@revoked, @cert-authority) or only a wildcard for the host are never touched.
import { createHmac, randomBytes } from "node:crypto";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, integer, kind, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { str } from "../../../shared/values/repr.ts";
import { splitLines } from "../file/text-file.ts";
import { KeyFile } from "./key-file.ts";
import { fingerprint_hash_type, fingerprintOf, hasFingerprint, isKey, keyType } from "./keys.ts";

/** ssh-keyscan would take a list or a network for many hosts, and a leading dash for an option. */
const oneHost = kind("one host's name or address", (value) =>
  /^[^\s,/#@|-][^\s,/]*$/.test(str(value)) ? str(value) : undefined,
);

export const hostArguments = {
  user: optional(text("Whose file. Default: the machine's.")),
  hostname: oneHost("The host."),
  fingerprint: optional(text("The fingerprint that the host's key must have: hex with colons, or `SHA256:...`.")),
  key: optional(text("The host's key. The host is then not asked.")),
  port: optional(integer("The host's port.")),
  enc: optional(keyType("The key's type. Needed with `key`.")),
  config: optional(text("The file. Default: .ssh/known_hosts in the user's home, or /etc/ssh/ssh_known_hosts.")),
  hash_known_hosts: optional(flag("Write the host's name hashed."), true),
  timeout: optional(integer("Seconds to wait for the host."), 5),
  fingerprint_hash_type,
};

type WantedHost = Bound<typeof hostArguments>;
type Host = Pick<WantedHost, "hostname" | "port">;
export type HostKey = { hostname: string; key: string; enc: string; fingerprint?: string };

export const knownHostsFile = ({ user, config }: { user?: string; config?: string }): KeyFile =>
  new KeyFile(config || (user ? ".ssh/known_hosts" : "/etc/ssh/ssh_known_hosts"), user);

const nameOf = ({ hostname, port }: Host): string =>
  (port && port !== 22 ? `[${hostname}]:${port}` : hostname).toLowerCase();

const hashed = (name: string, salt: Buffer = randomBytes(20)): string =>
  `|1|${salt.toString("base64")}|${createHmac("sha1", salt).update(name).digest("base64")}`;

function isName(written: string, name: string): boolean {
  if (!written.startsWith("|1|")) return written.toLowerCase() === name;
  return written === hashed(name, Buffer.from(written.split("|")[2] ?? "", "base64"));
}

function parseLine(line: string): HostKey | undefined {
  const [hostname = "", enc = "", key = ""] = line.trim().split(/\s+/);
  return /^[^#@]/.test(hostname) && isKey(key) ? { hostname, key, enc } : undefined;
}

const withFingerprint = (entry: HostKey, hash: string): HostKey => ({
  ...entry,
  fingerprint: fingerprintOf(entry.key, hash),
});

export function storedKeys(file: KeyFile, host: Host, hash = "sha256"): HostKey[] {
  const entries = file.lines.flatMap((line) => parseLine(line) ?? []);
  const own = entries.filter(({ hostname }) => hostname.split(",").some((one) => isName(one, nameOf(host))));
  return own.map((entry) => withFingerprint(entry, hash));
}

/** Other hosts that share a line with it keep their key. */
export function withoutHost(lines: readonly string[], host: Host, goes = (_entry: HostKey): boolean => true): string[] {
  return lines.flatMap((line) => {
    const entry = parseLine(line);
    if (!entry || !goes(entry)) return line;
    const others = entry.hostname.split(",").filter((one) => !isName(one, nameOf(host)));
    return others.length ? line.replace(entry.hostname, () => others.join(",")) : [];
  });
}

export const withHashedNames = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => {
    const names = parseLine(line)?.hostname;
    if (!names || /[|*?!]/.test(names)) return line;
    return names.split(",").map((name) => line.replace(names, () => hashed(name.toLowerCase())));
  });

type Scan = Omit<WantedHost, "user" | "fingerprint" | "key" | "config">;

const writtenName = (host: Scan): string =>
  host.hash_known_hosts && !/[*?]/.test(host.hostname) ? hashed(nameOf(host)) : nameOf(host);

const SCAN_ATTEMPTS = 3;

/** The keys that the host shows, or none if it does not answer. */
export async function scanHost(context: Context, host: Scan): Promise<HostKey[]> {
  const argv = [
    "ssh-keyscan",
    "-T",
    String(host.timeout),
    "-p",
    String(host.port || 22),
    ...(host.enc ? ["-t", host.enc] : []),
  ];
  for (let attempt = 0; attempt < SCAN_ATTEMPTS; attempt++) {
    const { stdout } = await context.exec([...argv, host.hostname]);
    const found = splitLines(stdout).flatMap((line) => parseLine(line) ?? []);
    if (found.length)
      return found.map((entry) =>
        withFingerprint({ ...entry, hostname: writtenName(host) }, host.fingerprint_hash_type),
      );
  }
  return [];
}

/** Whether a key is the one asked for. Any is, if none was. */
export function isPinned(
  { key }: HostKey,
  wanted: Pick<WantedHost, "key" | "fingerprint" | "fingerprint_hash_type">,
): boolean {
  if (wanted.key) return key === wanted.key;
  return !wanted.fingerprint || hasFingerprint(key, wanted.fingerprint, wanted.fingerprint_hash_type);
}

export function checkWanted({ key, fingerprint, enc }: WantedHost): void {
  if (key && fingerprint) throw new UserError("Give either 'key' or 'fingerprint'.");
  if (key && !enc) throw new UserError("'key' needs 'enc', the key's type.");
  if (key && !isKey(key)) throw new UserError("'key' must be one word of base64, without its type.");
}

/** A fingerprint vouches for one key, so the host's other keys are not taken on its word. */
async function trustedKeys(context: Context, wanted: WantedHost): Promise<HostKey[]> {
  if (wanted.key) return [{ hostname: wanted.hostname, enc: wanted.enc ?? "", key: wanted.key }];
  const shown = await scanHost(context, wanted);
  if (!shown.length)
    throw new UserError(`${nameOf(wanted)} showed no ${wanted.enc ?? "SSH"} key. Is its server running?`);
  const trusted = shown.filter((entry) => isPinned(entry, wanted));
  if (trusted.length) return trusted;
  const listed = shown.map(({ enc, fingerprint }) => `${enc} ${fingerprint}`).join("\n");
  throw new UserError(
    `No key of ${nameOf(wanted)} has that fingerprint. By ${wanted.fingerprint_hash_type}, it has:\n${listed}`,
  );
}

/** The keys to write, or none if the file is as wanted. With nothing to go by, the host is asked if its keys are the same. */
export async function missingKeys(
  context: Context,
  wanted: WantedHost,
  stored: readonly HostKey[],
): Promise<HostKey[]> {
  if ((wanted.key || wanted.fingerprint) && stored.some((entry) => isPinned(entry, wanted))) return [];
  const keys = await trustedKeys(context, wanted);
  return keys.some(({ key }) => stored.some((entry) => entry.key === key)) ? [] : keys;
}

/** The keys replace those of their types, or all of the host's if it was asked for all. */
export function writeHost(
  context: Context,
  file: KeyFile,
  wanted: WantedHost,
  keys: readonly HostKey[],
): Promise<void> {
  const isReplaced = ({ enc }: HostKey): boolean =>
    !(wanted.enc || wanted.fingerprint) || keys.some((one) => one.enc === enc);
  const added = keys.map(({ hostname, enc, key }) => `${wanted.key ? writtenName(wanted) : hostname} ${enc} ${key}`);
  return file.write([...withoutHost(file.lines, wanted, isReplaced), ...added], context);
}
