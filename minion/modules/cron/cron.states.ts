import fs from "node:fs";
import { flag, kind, optional, readAs, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { unifiedDiff } from "../../../shared/values/diff.ts";
import { backUp } from "../file/backups.ts";
import { statOf } from "../file/paths.ts";
import { findSource, sourceArguments } from "../file/source.ts";
import { render, templateArguments } from "../file/template.ts";
import * as shared from "./arguments.ts";
import { type Crontab, crontabText, parseCrontab } from "./crontab.ts";
import { type Edit, removeJob, removeVariable, setJob, setVariable } from "./edits.ts";
import { cleanCrontab, readCrontab, writeCrontab } from "./spool.ts";

const user = optional(shared.user, "root");

const identifier = optional({
  ...kind("one line", (value) => (value === null || value === false ? value : readAs(shared.line(), value)))(
    "What the job is known by, so that its command can change. Default: the command. None for no identifier.",
  ),
  takesNone: true,
});

const identifierOf = (given: string | false | null | undefined, name: string): string | undefined =>
  given === undefined || given === false ? name : (given ?? undefined);

const WORDS = { new: "added to", updated: "changed in", removed: "removed from", present: "in", absent: "not in" };

async function planEdit(
  args: { name: string; user: string },
  context: Context,
  edit: (tab: Crontab) => Edit,
): Promise<Plan> {
  const { outcome, tab } = edit(parseCrontab(await readCrontab(context, args.user)));
  const say = (verb: string): string => `'${args.name}' ${verb} ${WORDS[outcome]} the crontab of ${args.user}`;
  if (!tab) return unchanged(say("is"));
  const apply = async (write: Context): Promise<Report> => {
    await writeCrontab(write, args.user, crontabText(tab));
    return { changes: { [args.user]: args.name }, comment: say("was") };
  };
  return change({}, apply, say("would be"));
}

export const present = defineState({
  summary: "Keep a job in a user's crontab.",
  notes: "Jobs are kept below the same marker line as Salt's, in its format. What is above that line is never touched.",
  args: {
    name: shared.cmd,
    user,
    ...shared.timesAs((field) => optional(field, "*")),
    comment: shared.comment,
    commented: shared.commented,
    identifier,
    special: optional(shared.special("A word such as `@reboot`, in place of the five fields.")),
  },
  plan(args, context) {
    const when = args.special ? [args.special] : shared.FIELDS.map((field) => args[field]);
    const job = { ...args, when, cmd: args.name, identifier: identifierOf(args.identifier, args.name) };
    return planEdit(args, context, (tab) => setJob(tab, job));
  },
});

export const absent = defineState({
  summary: "Keep a job out of a user's crontab.",
  args: {
    name: shared.cmd,
    user,
    identifier,
    special: optional(shared.special("Remove it only if it has this word, such as `@reboot`.")),
    ...shared.timesAs((field) =>
      optional({ ...field, doc: "Allowed as in `cron.present`. The job goes whatever its time." }),
    ),
  },
  plan: (args, context) =>
    planEdit(args, context, (tab) =>
      removeJob(tab, args.name, identifierOf(args.identifier, args.name), [args.special]),
    ),
});

export const env_present = defineState({
  summary: "Keep a variable in a user's crontab.",
  args: { name: shared.variableName, value: optional(shared.line("Its value.")), user },
  plan: (args, context) => planEdit(args, context, (tab) => setVariable(tab, args.name, args.value)),
});

export const env_absent = defineState({
  summary: "Keep a variable out of a user's crontab.",
  args: { name: shared.variableName, user },
  plan: (args, context) => planEdit(args, context, (tab) => removeVariable(tab, args.name)),
});

const SPOOLS = ["/var/spool/cron/crontabs", "/var/spool/cron/tabs", "/var/spool/cron"];

const { source: _, ...fetching } = sourceArguments;

export const file = defineState({
  summary: "Keep a user's whole crontab the same as a file.",
  args: {
    name: text("The file: a salt://, http(s):// or local path."),
    ...fetching,
    user,
    ...templateArguments,
    replace: optional(flag("Replace a crontab that the user has already."), true),
    backup: optional(text("With `minion`, keep a copy of the crontab that is replaced.")),
  },
  async plan(args, context) {
    const subject = `The crontab of ${args.user}`;
    const old = await readCrontab(context, args.user);
    if (old && !args.replace) return unchanged(`${subject} is there, and replace is False`);
    const source = await findSource(args.name, { ...args, source: [{ url: args.name }] }, context);
    const wanted = cleanCrontab(
      args.template
        ? await render(args.name, source, args, context)
        : decodeText(fs.readFileSync(await source.fetch()), source.name),
    );
    if (wanted === old) return unchanged(`${subject} is as wanted`);
    const apply = async (write: Context): Promise<Report> => {
      const spooled = SPOOLS.map((folder) => `${folder}/${args.user}`).find((one) => statOf(one)?.isFile());
      if (spooled && ["minion", "both"].includes(args.backup ?? "")) backUp(spooled, write);
      await writeCrontab(write, args.user, wanted);
      return { comment: `${subject} was replaced` };
    };
    return change({ diff: unifiedDiff(old, wanted) }, apply, `${subject} would be replaced`);
  },
});
