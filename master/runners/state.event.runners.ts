import { UserError } from "../../shared/errors.ts";
import { flag, integer, oneOf, optional, text, unsupported } from "../../shared/functions/args.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { toJson } from "../../shared/values/json.ts";
import { compileRegex } from "../../shared/values/regex.ts";
import { defineRunner } from "../services.ts";

/** As in Salt, a pattern is tried as a glob and then as a regular expression over the whole tag. */
function tagTest(pattern: string): (tag: string) => boolean {
  try {
    const regex = compileRegex(pattern);
    return (tag) => fnmatch(tag, pattern) || Boolean(regex.fullmatch(tag));
  } catch (error) {
    if (error instanceof UserError) return (tag) => fnmatch(tag, pattern);
    throw error;
  }
}

export const event = defineRunner({
  summary: "Print the events on the master's bus as they come: each tag, a tab, and the data as JSON.",
  effect: "reads",
  output: "quiet",
  args: {
    tagmatch: optional(text("A glob or a regular expression for the tags."), "*"),
    count: optional(integer("End after this many; -1 is never."), -1),
    quiet: optional(flag("Print nothing, and only wait."), false),
    sock_dir: unsupported("the events are those of the master that -c names."),
    pretty: optional(flag("Spread the JSON over several lines."), false),
    node: optional(oneOf(["master"], "Whose bus."), "master"),
  },
  async run({ tagmatch, count, quiet, pretty }, { bus, jid, signal, stopping, progress }) {
    const wanted = tagTest(tagmatch);
    let left = count;
    for await (const { tag, data } of bus.follow({}, AbortSignal.any([signal, stopping]))) {
      if (!wanted(tag) || tag === `salt/run/${jid}/new`) continue;
      if (!quiet) await progress(`${tag}\t${toJson(data, pretty ? { indent: 4, sortKeys: true } : {})}`);
      if (left >= 0 && --left <= 0) return;
    }
    if (stopping.aborted) throw new UserError("The master is stopping.");
  },
});
