import { defineFunction } from "../../../shared/functions/function.ts";
import {
  checkWanted,
  type HostKey,
  hostArguments,
  isPinned,
  knownHostsFile,
  missingKeys,
  scanHost,
  storedKeys,
  withHashedNames,
  withoutHost,
  writeHost,
} from "./known-hosts.ts";

const { user, hostname, key, fingerprint, config, port, enc, timeout, fingerprint_hash_type } = hostArguments;

const orNone = (keys: HostKey[]): HostKey[] | null => (keys.length ? keys : null);

export const get_known_host_entries = defineFunction({
  summary: "A host's keys in known_hosts, or None.",
  effect: "reads",
  args: { user, hostname, config, port, fingerprint_hash_type },
  run: (args) => orNone(storedKeys(knownHostsFile(args), args, args.fingerprint_hash_type)),
});

export const recv_known_host_entries = defineFunction({
  summary: "The keys that a host shows, or None if it does not answer.",
  effect: "reads",
  args: { hostname, enc, port, hash_known_hosts: hostArguments.hash_known_hosts, timeout, fingerprint_hash_type },
  run: async (args, context) => orNone(await scanHost(context, args)),
});

export const check_known_host = defineFunction({
  summary: "What known_hosts needs for a host: `add`, `update` or `exists`.",
  effect: "reads",
  args: { user, hostname, key, fingerprint, config, port, fingerprint_hash_type },
  run(args) {
    const stored = storedKeys(knownHostsFile(args), args);
    if (!stored.length) return "add";
    return stored.some((entry) => isPinned(entry, args)) ? "exists" : "update";
  },
});

export const set_known_host = defineFunction({
  summary: "Save a host's key in known_hosts.",
  effect: "idempotent",
  args: hostArguments,
  async run(args, context) {
    checkWanted(args);
    const file = knownHostsFile(args);
    const stored = storedKeys(file, args, args.fingerprint_hash_type);
    const keys = await missingKeys(context, args, stored);
    if (!keys.length) return { status: "exists", keys: stored.map((entry) => entry.key) };
    await writeHost(context, file, args, keys);
    return { status: "updated", old: orNone(stored), new: keys };
  },
});

export const rm_known_host = defineFunction({
  summary: "Remove a host from known_hosts.",
  effect: "idempotent",
  args: { user, hostname, config, port },
  async run(args, context) {
    const file = knownHostsFile(args);
    await file.write(withoutHost(file.lines, args), context);
    return { status: "removed", comment: `${args.hostname} is not in ${file.name} any more` };
  },
});

export const hash_known_hosts = defineFunction({
  summary: "Hash the names in known_hosts.",
  effect: "idempotent",
  args: { user, config },
  async run(args, context) {
    const file = knownHostsFile(args);
    await file.write(withHashedNames(file.lines), context);
    return { status: "updated", comment: `The names in ${file.name} are hashed` };
  },
});
