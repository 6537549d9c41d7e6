// `master keys ...` and `salt-key`.
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { UserError } from "../../shared/errors.ts";
import { createPrinter, type OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { defuse } from "../../shared/output/style.ts";
import type { MinionKey } from "../keys/keys.ts";
import { describeLabels } from "../keys/labels.ts";
import {
  detailsByGroup,
  fingerprints,
  idsByGroup,
  type KeyAction,
  matching,
  reach,
  statusesNamed,
} from "../keys/listing.ts";
import { withKeyring } from "./keyring.ts";
import type { CHANGE_FLAGS, SALT_KEY_FLAGS } from "./keys.command.ts";

type Showing = Invocation<typeof OUTPUT_FLAGS>;

const DONE = { accept: "accepted", reject: "rejected", delete: "deleted" };

export function columns(rows: readonly (readonly string[])[]): string {
  const widths = (rows[0] ?? []).map((_, i) => rows.reduce((widest, row) => Math.max(widest, row[i]?.length ?? 0), 0));
  const line = (row: readonly string[]): string => row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join("  ");
  return defuse(rows.map((row) => line(row).trimEnd()).join("\n"));
}

/** Fingerprints are there to be compared, so where they do not fit `width` they are folded in half, and never cut. */
export function keyTable(keys: readonly MinionKey[], width: number): string {
  const heading = ["ID", "STATUS", "ADDRESS", "FINGERPRINT", keys.some(({ labels }) => labels.size) ? "LABELS" : ""];
  const row = (key: MinionKey, print: string): string[] => [
    key.id,
    key.status,
    key.address,
    print,
    describeLabels(key.labels),
  ];
  const whole = columns([heading, ...keys.map((key) => row(key, key.fingerprint))]);
  if (whole.split("\n").every((line) => line.length <= width)) return whole;
  const folded = keys.flatMap((key) => {
    const half = Math.ceil(key.fingerprint.length / 2);
    return [row(key, key.fingerprint.slice(0, half)), ["", "", "", key.fingerprint.slice(half)]];
  });
  return columns([heading, ...folded]);
}

/** A pipe has no width, and gets one line for each key. */
const table = (keys: readonly MinionKey[]): string => keyTable(keys, process.stdout.columns || Infinity);

export async function listKeys({ flags, load }: Showing, which: string, form: "table" | "groups"): Promise<void> {
  const statuses = statusesNamed(which);
  if (!statuses) throw new ExitError(`Keys are accepted, unaccepted, rejected or denied; not '${which}'.`, USAGE);
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const { keys } = await withKeyring(config, (keyring) => keyring.read());
  const shown = keys.filter(({ status }) => statuses.includes(status));
  if (form === "table" && !printer.chosen) printer.write(shown.length ? table(shown) : "There are no such keys.");
  else await printer.print(idsByGroup(shown, statuses), { output: "key" });
}

export async function showKeys({ flags, load }: Showing, what: "finger" | "print", globs: string): Promise<void> {
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const { keys, fingerprint } = await withKeyring(config, (keyring) => keyring.read());
  const found =
    what === "finger"
      ? fingerprints(keys, fingerprint, globs)
      : detailsByGroup(matching(keys, globs), (key) => key.publicKey);
  await printer.print(found, { output: "key" });
  if (!found.size) process.stderr.write(`No key matches '${globs}'.\n`);
}

/** The end of the input is no answer at all. */
export async function confirmed(ifEmpty: boolean): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  process.stderr.write(ifEmpty ? "Proceed? [n/Y] " : "Proceed? [N/y] ");
  const lines = createInterface({ input: process.stdin });
  const { value: answer } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (answer === undefined) throw new UserError("There was no answer, so nothing was changed. Use -y in a script.");
  return /^y/i.test(answer.trim()) || (answer.trim() === "" && ifEmpty);
}

export async function changeKeys(
  { flags, load }: Invocation<typeof CHANGE_FLAGS>,
  action: KeyAction,
  globs: string,
): Promise<number> {
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const say = (text: string): void => {
    if (printer.forScripts) process.stderr.write(`${defuse(text)}\n`);
    else printer.write(defuse(text));
  };
  const statuses = reach(action, {
    accepted: flags.includeAll || flags.includeAccepted,
    rejected: flags.includeAll || flags.includeRejected,
    denied: flags.includeDenied,
  });
  const { keys } = await withKeyring(config, (keyring) => keyring.read());
  const chosen = matching(keys, globs).filter(({ status }) => statuses.includes(status));
  if (!chosen.length) {
    const kinds = action === "delete" ? "" : `${statuses.join(" or ").replace("pending", "unaccepted")} `;
    if (!flags.quiet) say(`The key glob '${globs}' does not match any ${kinds}keys.`);
    return 0;
  }
  if (!flags.quiet || !flags.yes) {
    say(`The following keys are going to be ${DONE[action]}:`);
    if (printer.chosen || flags.yes) await printer.print(idsByGroup(chosen), { output: "key" });
    if (!flags.yes) say(table(chosen));
  }
  if (!flags.yes && !(await confirmed(action !== "delete"))) return 0;
  const changed = await withKeyring(config, (keyring) => keyring.change(action, chosen));
  if (!flags.quiet) for (const { id } of changed) say(`Key for minion ${id} ${DONE[action]}.`);
  const missed = chosen.filter(({ id }) => !changed.some((key) => key.id === id)).map(({ id }) => id);
  if (missed.length) throw new UserError(`These keys changed meanwhile, and were left alone: ${missed.join(", ")}`);
  return 0;
}

const ACTIONS = ["list", "print", "accept", "reject", "delete", "finger"] as const;

export async function saltKey(invocation: Invocation<typeof SALT_KEY_FLAGS>): Promise<number> {
  const { flags, words } = invocation;
  const [action = "list", other] = ACTIONS.filter((name) => flags[name] !== undefined || flags[`${name}All`]);
  if (other) throw new ExitError(`Give one action at a time, not both --${action} and --${other}.`, USAGE);
  // Salt's documentation has `salt-key -F master`, whose last word does nothing.
  if (words.length && !flags.fingerAll) {
    throw new ExitError(`'${words[0]}' belongs to no flag. Quote a glob, and put commas between ids.`, USAGE);
  }
  if (flags.genKeys !== undefined) {
    if (action !== "list")
      throw new ExitError(`Give one action at a time, not both --gen-keys and --${action}.`, USAGE);
    const { privateFile, publicFile } = (await import("../keys/key-files.ts")).writeKeyPair(
      flags.genKeysDir ?? ".",
      flags.genKeys,
    );
    if (!flags.quiet) process.stderr.write(`Wrote ${privateFile} and ${publicFile}.\n`);
  } else if (flags.genKeysDir !== undefined) throw new ExitError("--gen-keys-dir goes with --gen-keys.", USAGE);
  else if (action === "list") await listKeys(invocation, flags.list ?? "all", "groups");
  else if (action === "finger" || action === "print") await showKeys(invocation, action, flags[action] ?? "*");
  else return changeKeys(invocation, action, flags[action] ?? "*");
  return 0;
}
