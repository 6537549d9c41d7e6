import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Report, unchanged } from "../../../shared/functions/state.ts";
import {
  checkWanted,
  hostArguments,
  knownHostsFile,
  missingKeys,
  storedKeys,
  withoutHost,
  writeHost,
} from "./known-hosts.ts";

const { hostname: name, ...others } = hostArguments;

export const present = defineState({
  summary: "Keep a host's key in known_hosts.",
  notes: "With neither `key` nor `fingerprint`, the host is asked in each run, and whatever keys it shows are trusted.",
  args: { name, ...others },
  async plan(args, context) {
    const wanted = { ...args, hostname: args.name };
    checkWanted(wanted);
    const file = knownHostsFile(args);
    const stored = storedKeys(file, wanted, args.fingerprint_hash_type);
    // A host that is not known yet may not be up yet either, so only the apply asks it.
    const planned = stored.length ? await missingKeys(context, wanted, stored) : undefined;
    if (planned?.length === 0) return unchanged(`${args.name} is in ${file.name}`);
    const apply = async (write: Context): Promise<Report> => {
      const keys = planned ?? (await missingKeys(write, wanted, stored));
      await writeHost(write, file, wanted, keys);
      return {
        changes: { old: stored.length ? stored : null, new: keys },
        comment: `The key of ${args.name} was saved in ${file.name}`,
      };
    };
    return change({}, apply, `The key of ${args.name} would be ${planned ? "replaced" : "saved"} in ${file.name}`);
  },
});

export const absent = defineState({
  summary: "Keep a host out of known_hosts.",
  args: { name, user: others.user, config: others.config, port: others.port },
  plan(args) {
    const host = { hostname: args.name, port: args.port };
    const file = knownHostsFile(args);
    const old = storedKeys(file, host);
    if (!old.length) return unchanged(`${args.name} is not in ${file.name}`);
    const apply = async (write: Context): Promise<Report> => {
      await file.write(withoutHost(file.lines, host), write);
      return { changes: { old, new: null }, comment: `${args.name} was removed from ${file.name}` };
    };
    return change({}, apply, `${args.name} would be removed from ${file.name}`);
  },
});
