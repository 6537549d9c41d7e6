// Users in a file: text, htpasswd or htdigest. It is read at each sign-in.
import { readFile } from "node:fs/promises";
import { UserError } from "../../../shared/errors.ts";
import { newHash } from "../../../shared/files/hash.ts";
import { type Bound, integer, oneOf, optional, text } from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { isSame } from "../secrets.ts";
import type { Attempt, Backend } from "./backend.ts";
import { htpasswdCheck } from "./hashes.ts";

const SETTINGS = {
  "^filename": text(),
  "^filetype": optional(oneOf(["text", "htpasswd", "htdigest"]), "text"),
  "^realm": optional(text()),
  "^hashtype": optional(text(), "plaintext"),
  "^field_separator": optional(text(), ":"),
  "^username_field": optional(integer(), 1),
  "^password_field": optional(integer(), 2),
};

type Settings = Bound<typeof SETTINGS>;

interface Entry {
  readonly name: string;
  readonly stored: string;
  readonly line: number;
}

function entriesOf(content: string, settings: Settings): Entry[] {
  const fieldsOf = (line: string): (string | undefined)[] => {
    const fields = line.split(settings["^filetype"] === "text" ? settings["^field_separator"] : ":");
    if (settings["^filetype"] === "htpasswd") return fields;
    if (settings["^filetype"] === "htdigest") return fields[1] === settings["^realm"] ? [fields[0], fields[2]] : [];
    return [fields[settings["^username_field"] - 1], fields[settings["^password_field"] - 1]];
  };
  return content.split(/\r\n?|\n/).flatMap((line, index) => {
    const [name, stored] = line.trim().startsWith("#") ? [] : fieldsOf(line.trim());
    return name && stored ? [{ name, stored, line: index + 1 }] : [];
  });
}

const digest = (algorithm: string, content: string): string => newHash(algorithm).update(content).digest("hex");

async function fits({ name, stored, line }: Entry, password: string, settings: Settings): Promise<boolean> {
  const { "^filename": file, "^filetype": type, "^hashtype": hash, "^realm": realm } = settings;
  if (type === "htdigest") return isSame(digest("md5", `${name}:${realm}:${password}`), stored.toLowerCase());
  if (type === "text") {
    return hash === "plaintext" ? isSame(password, stored) : isSame(digest(hash, password), stored.toLowerCase());
  }
  const check = htpasswdCheck(stored);
  if (check) return check(password);
  const reason = `The password of ${name} is in plain text, DES crypt or another form that is not supported.`;
  throw new UserError(`${reason} Set it again with 'htpasswd -B'.`, { file, line });
}

async function verify({ username, password }: Attempt, settings: Settings): Promise<boolean> {
  const file = settings["^filename"];
  const entries = entriesOf(decodeText(await readFile(file), file), settings);
  const own = entries.find(({ name }) => name === username);
  if (own) return fits(own, password, settings);
  // A name that is not there takes as long as one that is.
  if (entries[0]) await fits(entries[0], password, settings).catch(() => {});
  return false;
}

export const file: Backend = (_config, written) => {
  const settings = bind("file", { args: SETTINGS }, [], written);
  const { "^filetype": type, "^hashtype": hash } = settings;
  if (type === "htdigest" && !settings["^realm"]) throw new UserError("An htdigest file needs '^realm'.");
  if (hash !== "plaintext") newHash(hash);
  if (Math.min(settings["^username_field"], settings["^password_field"]) < 1 || !settings["^field_separator"]) {
    throw new UserError("Fields are counted from 1, and '^field_separator' cannot be empty.");
  }
  return async (attempt) => ((await verify(attempt, settings)) ? [] : undefined);
};
