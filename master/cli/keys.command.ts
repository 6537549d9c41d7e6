import { type Command, defineCommand, refused, toggle, valued } from "../../shared/cli/command.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import type { KeyAction } from "../keys/listing.ts";
import { enrolCommands } from "./enrol.command.ts";
import { withoutLogin } from "./flags.ts";

export const CHANGE_FLAGS = {
  yes: toggle("-y, --yes", "Do not ask"),
  quiet: toggle("-q, --quiet", "Print nothing but errors and the question"),
  includeAll: toggle("--include-all", "Also accept rejected keys, or reject accepted ones"),
  includeAccepted: toggle("--include-accepted", "Also reject accepted keys"),
  includeRejected: toggle("--include-rejected", "Also accept rejected keys"),
  includeDenied: toggle("--include-denied", "Also take denied keys, in place of those that hold their ids"),
  ...OUTPUT_FLAGS,
};

export const SALT_KEY_FLAGS = {
  list: valued("-l, --list <status>", "List the keys that are accepted, unaccepted (pre), rejected or denied, or all"),
  listAll: toggle("-L, --list-all", "List all keys (the default)"),
  accept: valued("-a, --accept <glob>", "Accept the pending keys that match; several globs go between commas"),
  acceptAll: toggle("-A, --accept-all", "Accept all pending keys"),
  reject: valued("-r, --reject <glob>", "Reject the pending keys that match"),
  rejectAll: toggle("-R, --reject-all", "Reject all pending keys"),
  delete: valued("-d, --delete <glob>", "Delete the keys that match"),
  deleteAll: toggle("-D, --delete-all", "Delete all keys"),
  finger: valued("-f, --finger <glob>", "Show the fingerprints that match; the master's own is master.pub"),
  fingerAll: toggle("-F, --finger-all", "Show all fingerprints"),
  print: valued("-p, --print <glob>", "Show the public keys that match"),
  printAll: toggle("-P, --print-all", "Show all public keys"),
  ...CHANGE_FLAGS,
  ...withoutLogin("Keys are managed by the master's own user, or over the HTTP API."),
  genKeys: valued("--gen-keys <name>", "Write a new key pair for a minion to NAME.pem and NAME.pub"),
  genKeysDir: valued("--gen-keys-dir <folder>", "Where to write them (default: here)"),
  keysize: refused("--keysize <bits>", "Keys are Ed25519, which has one size."),
  genSignature: refused("--gen-signature", "Minions pin the master's key with 'master_finger'."),
  rotate: refused("--rotate-aes-key <bool>", "There is no fleet-wide key to rotate."),
  preserve: refused("--preserve-minions <bool>", "A minion's cached data always goes with its key."),
};

const work = () => import("./keys.ts");

const change = (action: KeyAction, summary: string): Command =>
  defineCommand({
    name: `keys ${action}`,
    summary,
    words: "<globs...>",
    flags: CHANGE_FLAGS,
    examples: ["web1 web2", "'*' -y"],
    run: async (invocation) => (await work()).changeKeys(invocation, action, invocation.words.join(",")),
  });

export const keyCommands: Command[] = [
  defineCommand({
    name: "keys list",
    summary: "List keys, with their status, address, fingerprint and labels",
    words: "[status]",
    flags: OUTPUT_FLAGS,
    examples: ["pending", "--out=json"],
    run: async (invocation) => (await work()).listKeys(invocation, invocation.words[0] ?? "all", "table"),
  }),
  change("accept", "Accept pending keys"),
  change("reject", "Reject pending keys"),
  change("delete", "Delete keys, and close their connections"),
  defineCommand({
    name: "keys finger",
    summary: "Show fingerprints, the master's own too",
    words: "[globs...]",
    flags: OUTPUT_FLAGS,
    examples: ["web1", "master.pub"],
    run: async (invocation) => (await work()).showKeys(invocation, "finger", invocation.words.join(",") || "*"),
  }),
  ...enrolCommands,
  defineCommand({
    saltName: "salt-key",
    summary: "List, accept, reject and delete minions' keys",
    words: "[master]",
    flags: SALT_KEY_FLAGS,
    examples: ["-L", "-a 'web*'", "-d web1 -y", "-F"],
    run: async (invocation) => (await work()).saltKey(invocation),
  }),
];
