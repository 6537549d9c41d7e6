import fs from "node:fs";
import path from "node:path";
import { type Arg, either, flag, kind, listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { accountOf } from "../../../shared/host/accounts.ts";
import type { Data } from "../../../shared/values/value.ts";
import { Accounts } from "../accounts/database.ts";
import { absolutePath, statOf } from "../file/paths.ts";
import { comment, config, editKeys, enc, type KeyChange, keysFromSource, keysIn, options, user } from "./authorized.ts";
import { KeyFile } from "./key-file.ts";
import { type AuthorizedKey, fingerprint_hash_type, fingerprintOf } from "./keys.ts";

type Place = { user: string; config: string };

const key = text("The key, in base64.");
const users = optional(either(text("A user, or a list of them. Default: all."), listOf(text())));
const cache_keys = optional(listOf(text(), "Nothing is cached, so this makes no difference."));
const keyArguments = { user, key, enc, comment, options, config, cache_keys, fingerprint_hash_type };

const sourceArguments = {
  user,
  source: text("A file of keys: a salt://, http(s):// or local path."),
  config,
  saltenv: optional(text("The environment of a salt:// file.")),
  fingerprint_hash_type,
};

const namesOf = async (given: string | string[] | undefined, context: Context): Promise<string[]> =>
  given ? [given].flat() : new Accounts(context).names("passwd");

async function edit(
  context: Context,
  place: Place,
  wanted: AuthorizedKey[],
  gone: { key: string }[] = [],
): Promise<KeyChange[]> {
  const file = new KeyFile(place.config, place.user);
  const { lines, changes } = editKeys(file.lines, wanted, (found) => gone.some((one) => one.key === found));
  if (changes.size) await file.write(lines, context);
  return [...changes.values()];
}

async function setKeys(context: Context, place: Place, keys: AuthorizedKey[]): Promise<string> {
  const changes = await edit(context, place, keys);
  if (!changes.length) return "no change";
  return changes.includes("Updated") ? "replace" : "new";
}

const removeKeys = async (context: Context, place: Place, keys: { key: string }[]): Promise<string> =>
  (await edit(context, place, [], keys)).length ? "Key removed" : "Key not present";

function needOf(place: Place, wanted: AuthorizedKey): string {
  const change = editKeys(new KeyFile(place.config, place.user).lines, [wanted]).changes.get(wanted.key);
  if (!change) return "exists";
  return change === "New" ? "add" : "update";
}

export const auth_keys = defineFunction({
  summary: "A user's authorized keys. For a list of users, or all, a mapping by user.",
  effect: "reads",
  args: { user: users, config, fingerprint_hash_type },
  async run(args, context) {
    const found = new Map<string, Data>();
    for (const name of await namesOf(args.user, context)) {
      const file = new KeyFile(args.config, name);
      const described = keysIn(file.lines).map(({ key, enc, comment, options }): [string, Data] => [
        key,
        { enc, comment, options, fingerprint: fingerprintOf(key, args.fingerprint_hash_type) },
      ]);
      if (file.path && statOf(file.path)) found.set(name, new Map(described));
    }
    return typeof args.user === "string" ? (found.get(args.user) ?? {}) : found;
  },
});

export const check_key = defineFunction({
  summary: "What authorized_keys needs for a key: `add`, `update` or `exists`.",
  effect: "reads",
  args: keyArguments,
  run: (args) => needOf(args, args),
});

export const check_key_file = defineFunction({
  summary: "What authorized_keys needs for each key of a file.",
  effect: "reads",
  args: sourceArguments,
  run: async (args, context) =>
    new Map((await keysFromSource(context, args.source, args.saltenv)).map((one) => [one.key, needOf(args, one)])),
});

export const set_auth_key = defineFunction({
  summary: "Add a key to authorized_keys, or change its line. Gives `new`, `replace` or `no change`.",
  effect: "idempotent",
  args: keyArguments,
  run: (args, context) => setKeys(context, args, [args]),
});

export const set_auth_key_from_file = defineFunction({
  summary: "Add each key of a file to authorized_keys.",
  effect: "idempotent",
  args: sourceArguments,
  run: async (args, context) => setKeys(context, args, await keysFromSource(context, args.source, args.saltenv)),
});

export const rm_auth_key = defineFunction({
  summary: "Remove a key from authorized_keys.",
  effect: "idempotent",
  args: { user, key, config, fingerprint_hash_type },
  run: (args, context) => removeKeys(context, args, [args]),
});

export const rm_auth_key_from_file = defineFunction({
  summary: "Remove each key of a file from authorized_keys.",
  effect: "idempotent",
  args: sourceArguments,
  run: async (args, context) => removeKeys(context, args, await keysFromSource(context, args.source, args.saltenv)),
});

const contentOf = (file: string): string => fs.readFileSync(file, "utf8").trim();

export const host_keys = defineFunction({
  summary: "This machine's host keys, by type.",
  effect: "reads",
  args: {
    keydir: optional(absolutePath("Their folder."), "/etc/ssh"),
    private: optional(flag("The private keys too."), true),
    certs: optional(flag("The certificates too."), true),
  },
  run(args) {
    const found = new Map<string, string>();
    for (const name of fs.readdirSync(args.keydir).sort()) {
      const [, type, ending = ""] = /^ssh_host_(.+)_key((?:-cert)?\.pub)?$/.exec(name) ?? [];
      const isWanted = ending ? ending === ".pub" || args.certs : args.private;
      if (type && isWanted) found.set(type + ending, contentOf(path.join(args.keydir, name)));
    }
    return found;
  },
});

const USUAL_KEYS = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

const keyFiles = (ending: string, doc: string): Arg<string[]> => {
  const usual = USUAL_KEYS.map((name) => name + ending);
  const files = kind("a file's name, or False", (value) => {
    if (value === false) return [];
    return typeof value === "string" ? [value] : undefined;
  });
  return optional(files(doc), usual);
};

export const user_keys = defineFunction({
  summary: "Users' own keys, by user and file.",
  effect: "reads",
  args: {
    user: users,
    pubfile: keyFiles(".pub", "The public key's file, or False for none. Default: the usual ones."),
    prvfile: keyFiles("", "The same, for the private key."),
  },
  async run(args, context) {
    const found = new Map<string, Data>();
    for (const name of await namesOf(args.user, context)) {
      const home = accountOf(name)?.home;
      const files = home ? [...args.pubfile, ...args.prvfile].map((one) => path.resolve(home, ".ssh", one)) : [];
      const there = files.filter((file) => statOf(file)?.isFile());
      if (there.length) found.set(name, new Map(there.map((file) => [path.basename(file), contentOf(file)])));
    }
    return found;
  },
});
