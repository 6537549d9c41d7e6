// The templates that `file.append`, `file.prepend` and `file.blockreplace` take their text from.
import { UserError } from "../../../../shared/errors.ts";
import { type Bound, listOf, optional, text } from "../../../../shared/functions/args.ts";
import type { StateContext } from "../../../../shared/functions/state.ts";
import { findSource, plainFetch, sourceArguments } from "../source.ts";
import { render, templateArguments } from "../template.ts";

export const sourcedArguments = {
  source: sourceArguments.source,
  source_hash: sourceArguments.source_hash,
  template: optional(text("The engine that renders the sources."), "jinja"),
  sources: optional(listOf(text(), "Several sources, all of which are used."), []),
  source_hashes: optional(listOf(text(), "Their hashes, in the same order."), []),
  defaults: templateArguments.defaults,
  context: templateArguments.context,
};

export async function sourcedTexts(
  name: string,
  args: Bound<typeof sourcedArguments>,
  context: StateContext,
): Promise<string[]> {
  if (args.source.length && args.sources.length) throw new UserError("Give source or sources, not both.");
  if (args.source_hash && args.source_hashes.length)
    throw new UserError("Give source_hash or source_hashes, not both.");
  const all = args.source.length
    ? [args]
    : args.sources.map((url, i) => ({ source: [{ url }], source_hash: args.source_hashes[i] }));
  const texts: string[] = [];
  for (const { source, source_hash } of all) {
    const found = await findSource(name, { ...plainFetch, source, source_hash, skip_verify: !source_hash }, context);
    texts.push(await render(name, found, args, context));
  }
  return texts;
}
