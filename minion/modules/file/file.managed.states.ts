import { UserError } from "../../../shared/errors.ts";
import {
  anyValue,
  type Bound,
  either,
  flag,
  listOf,
  mapOf,
  oneOf,
  optional,
  secret,
  text,
} from "../../../shared/functions/args.ts";
import { defineState, failed, type StateContext, unchanged } from "../../../shared/functions/state.ts";
import { lookup } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, equal, isDict, isList, truthy, type Value } from "../../../shared/values/value.ts";
import { accumulatedFor } from "./accumulators.ts";
import { encode } from "./content.ts";
import { SELINUX_PARTS } from "./labels.ts";
import { absolutePath, statOf } from "./paths.ts";
import { octalMode, windowsArguments } from "./permissions.ts";
import { placeArguments, planFile } from "./place.ts";
import { findSource, sourceArguments } from "./source.ts";
import { render, templateArguments } from "./template.ts";

const managedArguments = {
  name: absolutePath("The file."),
  ...sourceArguments,
  ...templateArguments,
  ...placeArguments,
  mode: optional(either(octalMode("The mode, or `keep` for the source's."), oneOf(["keep"]))),
  contents: optional(secret(anyValue("What it holds: a text, or a list of lines.")), null),
  contents_pillar: optional(listOf(text(), "The path in the pillar of what it holds, or a list of paths.")),
  contents_grains: optional(listOf(text(), "The same, in the grains.")),
  contents_delimiter: optional(text("What separates the steps of those paths."), ":"),
  contents_newline: optional(flag("End the contents with a line break."), true),
  allow_empty: optional(flag("Whether the contents may be empty."), true),
  encoding: optional(text("The encoding to write the contents in. Default UTF-8.")),
  encoding_errors: optional(
    oneOf(["strict", "ignore", "replace"], "What to do with a character that it lacks."),
    "strict",
  ),
  replace: optional(flag("Replace what an existing file holds."), true),
  create: optional(flag("Make the file if it is not there."), true),
  attrs: optional(text("Its `chattr` attributes, such as `ai`.")),
  selinux: optional(mapOf(text(), "Parts of its SELinux context: seuser, serole, setype, serange.")),
  ...windowsArguments,
};

type Managed = Bound<typeof managedArguments>;

function lookedUp(data: Dict, where: string, paths: string[], delimiter: string): Value {
  const found = paths.map((path) => {
    const value = lookup(data, path, delimiter);
    if (value === undefined) throw new UserError(`There is no '${path}' in the ${where}.`);
    return value;
  });
  return found.length === 1 ? (found[0] ?? null) : found.map(str).join("\n");
}

async function writtenContents(args: Managed, context: StateContext): Promise<Value> {
  const { contents_pillar, contents_grains, contents_delimiter } = args;
  if (contents_pillar) return lookedUp(await context.pillar.current(), "pillar", contents_pillar, contents_delimiter);
  return contents_grains ? lookedUp(context.grains, "grains", contents_grains, contents_delimiter) : args.contents;
}

async function contentsOf(args: Managed, mode: number | undefined, context: StateContext): Promise<Buffer | undefined> {
  const written = await writtenContents(args, context);
  if (written === null) return undefined;
  if (!args.allow_empty && !truthy(written)) throw new UserError("The contents are empty, and allow_empty is False.");
  if (written instanceof Uint8Array) return Buffer.from(written);
  if (isDict(written)) {
    throw new UserError("The contents are a mapping, not text. Quote a line that holds ': ', or use file.serialize.");
  }
  const ended = (part: string): string => part.replace(/\r\n?/g, "\n").replace(/(?<=[^\n])$/, "\n");
  const lines = asList(written)
    .map((part) => ended(str(part)))
    .join("");
  const plain = args.contents_newline ? lines : lines.replace(/\n+$/, "");
  const rendered = args.template ? await render(args.name, plain, { ...args, mode }, context) : plain;
  return encode(rendered, args.encoding, args.encoding_errors);
}

function conflict(args: Managed, writtenSource?: Value): string | undefined {
  const given = [args.source.length > 0, args.contents !== null, args.contents_pillar, args.contents_grains].filter(
    Boolean,
  );
  if (given.length > 1) return "Give only one of source, contents, contents_pillar and contents_grains.";
  if (!given.length && isList(writtenSource)) return "The list of sources is empty.";
  if (args.mode === "keep" && !args.source.length) return "`mode: keep` needs a source to take the mode from.";
  const stray = [...(args.selinux?.keys() ?? [])].find((part) => !SELINUX_PARTS.some((known) => known === part));
  return stray && `'selinux' takes ${SELINUX_PARTS.join(", ")}, not '${stray}'.`;
}

export const managed = defineState({
  summary: "Keep a file's content, owner and mode. It is replaced whole or not at all.",
  notes: "With no source and no contents, an existing file keeps what it holds.",
  args: managedArguments,
  aliases: { show_diff: "show_changes", owner: "user" },
  async plan(args, context) {
    const { name } = args;
    const wrong = conflict(args, context.state.written.get("source"));
    if (wrong) return failed(wrong);
    const exists = (args.create && args.replace) || statOf(name) !== undefined;
    if (!args.create && !exists) return unchanged(`File ${name} is not there, and create is False`);
    const stated = args.mode === "keep" ? undefined : args.mode;
    if (!args.replace && exists) return planFile(name, undefined, { ...args, mode: stated }, context);
    if (!args.source.length)
      return planFile(name, await contentsOf(args, stated, context), { ...args, mode: stated }, context);
    const source = await findSource(name, args, context);
    const wanted = { isCopy: true, ...args, mode: args.mode === "keep" ? source.mode : stated };
    const content = args.template
      ? encode(await render(name, source, wanted, context), args.encoding, args.encoding_errors)
      : source;
    return planFile(name, content, wanted, context);
  },
});

export const accumulated = defineState({
  summary:
    "Gather text for a later `file.managed` template, which reads it as `accumulator[NAME]`, or `file.blockreplace`.",
  notes: "It must name that state in `require_in` or `watch_in`.",
  args: {
    name: text("The accumulator's name."),
    filename: absolutePath("The file that it is for."),
    text: listOf(anyValue(), "A text, or a list of them."),
  },
  plan({ name, filename, text }, context) {
    const { written } = context.state;
    const requisites = [...asList(written.get("require_in")), ...asList(written.get("watch_in"))];
    if (!requisites.length) return failed("Nothing would use this. Name the file's state in require_in or watch_in.");
    const accumulators = accumulatedFor(filename, context);
    const accumulator = accumulators.get(name) ?? { texts: [], users: new Set() };
    accumulators.set(name, accumulator);
    for (const one of requisites)
      for (const user of isDict(one) ? one.values() : [one]) accumulator.users.add(str(user));
    for (const one of text) if (!accumulator.texts.some((known) => equal(known, one))) accumulator.texts.push(one);
    return unchanged(`Gathered for ${filename}`);
  },
});
