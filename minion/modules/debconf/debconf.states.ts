import { localPath } from "../../../shared/files/source.ts";
import { dict, flag, kind, optional, readAs, secret, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { str } from "../../../shared/values/repr.ts";
import { isDict, isList, type Value } from "../../../shared/values/value.ts";
import { statOf } from "../file/paths.ts";
import { readSelections, type Selection, setSelections, unsetAmong } from "./selections.ts";

function readAnswer(question: Value, answer: Value): Omit<Selection, "owner"> | undefined {
  if (!isDict(answer) || !answer.has("type") || !answer.has("value")) return undefined;
  const [type, given] = [str(answer.get("type") ?? ""), answer.get("value") ?? ""];
  const value =
    type === "boolean"
      ? readAs(flag(), given)?.toString()
      : isList(given)
        ? given.map((one) => str(one)).join(", ")
        : str(given);
  return value === undefined ? undefined : { question: str(question), type, value };
}

const answers = kind("a mapping from each question to its `type` and `value`", (value) => {
  const all = isDict(value) ? [...value].map(([question, answer]) => readAnswer(question, answer)) : [undefined];
  return all.every((one) => one !== undefined) ? all : undefined;
});

const shown = (selections: readonly Selection[], prefix = ""): Map<string, string> =>
  new Map(
    selections.map(({ question, type, value }) => [
      question,
      type === "password" ? "(password hidden)" : prefix + value,
    ]),
  );

async function setUnset(wanted: readonly Selection[], context: Context): Promise<Report> {
  const due = unsetAmong(wanted);
  // All are set again, for setting an answer also marks it as seen.
  await setSelections(wanted, context);
  return { changes: shown(due), comment: "The answers were set" };
}

function plan(wanted: readonly Selection[]): Plan {
  const due = unsetAmong(wanted);
  if (!due.length) return unchanged("The answers are set already");
  return change(shown(due, "New value: "), (context) => setUnset(wanted, context), "The answers would be set");
}

export const set = defineState({
  summary: "Keep answers to a package's debconf questions.",
  notes: "The answers are read from debconf's usual files in /var/cache/debconf.",
  args: { name: text("The package."), data: secret(answers("Each question with its `type` and `value`.")) },
  plan: ({ name, data }) => plan(data.map((answer) => ({ ...answer, owner: name }))),
});

export const set_file = defineState({
  summary: "Keep the debconf answers that a file lists.",
  args: {
    name: text("Only a label."),
    source: text("The path or URL of a file of `package question type value` lines."),
    template: optional(text("Render it with this engine: `jinja`.")),
    context: optional(dict("Variables for the template, over `defaults`.")),
    defaults: optional(dict("Variables for the template.")),
  },
  async plan(args, context) {
    const file = localPath(args.source);
    if (!file || statOf(file)) return plan(await readSelections(args.source, context, args));
    const apply = async (write: Context): Promise<Report> =>
      setUnset(await readSelections(args.source, write, args), write);
    return change({ source: file }, apply, `The answers would be set, once ${file} is there`);
  },
});
