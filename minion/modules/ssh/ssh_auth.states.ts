import { localPath } from "../../../shared/files/source.ts";
import { type Bound, listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, failed, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { statOf } from "../file/paths.ts";
import { comment, config, type Edited, editKeys, enc, keyFrom, keysFromSource, options, user } from "./authorized.ts";
import { KeyFile } from "./key-file.ts";
import { type AuthorizedKey, fingerprint_hash_type } from "./keys.ts";

const keyArguments = {
  name: text("The key, bare or as a whole line of authorized_keys. With `source`, any name."),
  user,
  enc,
  comment,
  source: optional(text("A file of such lines: a salt://, http(s):// or local path."), ""),
  options,
  config,
  fingerprint_hash_type,
};

type Keys = Bound<typeof keyArguments>;

interface Editing {
  /** The keys that the state gives itself. Those of its source come after them. */
  readonly written: readonly string[];
  edit(lines: readonly string[], keys: AuthorizedKey[]): Edited;
  report(changes: Edited["changes"]): Report["changes"];
}

async function planKeys(args: Keys, context: Context, { written, edit, report }: Editing): Promise<Plan> {
  const { source } = args;
  const local = localPath(source);
  if (local && !statOf(local)) {
    const comment = `The source ${source} is not there`;
    return change({}, () => ({ result: false, comment }), `${comment} yet. An earlier state would have to make it.`);
  }
  const sourced = source ? await keysFromSource(context, source) : [];
  if (source && !sourced.length) return failed("There are no keys in the source.");
  const file = new KeyFile(args.config, args.user);
  const { lines, changes } = edit(file.lines, [
    ...written.map((one) => keyFrom(one, args)),
    ...sourced.map((key) => (key.options.length ? key : { ...key, options: args.options })),
  ]);
  if (!changes.size) return unchanged(`${file.name} is as wanted`);
  const apply = async (write: Context): Promise<Report> => {
    await file.write(lines, write);
    return { changes: report(changes), comment: `${file.name} was changed` };
  };
  return change(
    {},
    apply,
    `${file.name} would be changed:\n${[...changes].map(([key, how]) => `${how}: ${key}`).join("\n")}`,
  );
}

/** A state is about its name, or else its source, whose keys are reported as one change under the name. */
function namedOrSourced({ name, source }: Keys): Omit<Editing, "edit"> {
  if (!source) return { written: [name], report: (changes) => changes };
  const strongest = (all: string[]): string | undefined => (all.includes("Updated") ? "Updated" : all[0]);
  return { written: [], report: (changes) => ({ [name]: strongest([...changes.values()]) }) };
}

export const present = defineState({
  summary: "Keep a public key, or each key of a file, in a user's authorized_keys.",
  args: keyArguments,
  plan: (args, context) => planKeys(args, context, { ...namedOrSourced(args), edit: editKeys }),
});

export const absent = defineState({
  summary: "Keep a public key, or each key of a file, out of a user's authorized_keys.",
  notes: "A key is removed whatever its type, options and comment are.",
  args: keyArguments,
  plan: (args, context) =>
    planKeys(args, context, {
      ...namedOrSourced(args),
      edit: (lines, keys) => editKeys(lines, [], (key) => keys.some((one) => one.key === key)),
    }),
});

export const manage = defineState({
  summary: "Keep exactly these keys in a user's authorized_keys.",
  args: {
    ...keyArguments,
    name: text("Any name."),
    ssh_keys: listOf(text(), "The keys, each bare or as a whole line."),
  },
  plan: (args, context) =>
    planKeys(args, context, {
      written: args.ssh_keys,
      edit: (lines, keys) => editKeys(lines, keys, () => true),
      report: (changes) => new Map([...changes].map(([key, how]) => [key, how === "Removed" ? "Key removed" : how])),
    }),
});
