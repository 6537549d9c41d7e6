import { dict, flag, optional, rest, secret, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { currentSelections, readSelections, setSelections, type Templating } from "./selections.ts";

const NOT_ANSWERS = ["seen", "title", "text", "note"];

function byOwner(withEmpty: boolean): Map<string, string[][]> {
  const found = new Map<string, string[][]>();
  for (const { owner, question, type, value } of currentSelections()) {
    if (NOT_ANSWERS.includes(type) || !(value || withEmpty)) continue;
    found.set(owner, [
      ...(found.get(owner) ?? []),
      [question, type, type === "password" && value ? "********" : value],
    ]);
  }
  return found;
}

export const get_selections = defineFunction({
  summary: "Each package's debconf answers, as lists of question, type and value. Passwords are masked.",
  effect: "reads",
  args: { fetchempty: optional(flag("List the questions that have no answer too."), true) },
  run: ({ fetchempty }) => byOwner(fetchempty),
});

export const show = defineFunction({
  summary: "One package's debconf answers, or None.",
  effect: "reads",
  args: { name: text("The package.") },
  run: ({ name }) => byOwner(true).get(name),
});

export const set = defineFunction({
  summary: "Answer a debconf question.",
  effect: "idempotent",
  args: {
    package: text("The package."),
    question: text("The question."),
    type: text("Its type, such as `string` or `boolean`."),
    value: secret(text("The answer.")),
    extra: secret(rest(text("More words of the answer."))),
  },
  async run({ package: owner, question, type, value, extra }, context) {
    const answer = [type === "boolean" ? value.toLowerCase() : value, ...extra].join(" ");
    await setSelections([{ owner, question, type, value: answer }], context);
    return true;
  },
});

const path = text("The path or URL of a file of `package question type value` lines.");
const saltenv = optional(text("The environment of a salt:// file."));

async function setFrom(args: Templating & { readonly path: string }, context: Context): Promise<boolean> {
  await setSelections(await readSelections(args.path, context, args), context);
  return true;
}

export const set_file = defineFunction({
  summary: "Set the debconf answers that a file lists.",
  effect: "idempotent",
  args: { path, saltenv },
  run: setFrom,
});

export const set_template = defineFunction({
  summary: "Set the debconf answers that a template lists.",
  effect: "idempotent",
  args: {
    path,
    template: text("The engine: `jinja`."),
    context: optional(dict("Its variables, over `defaults`.")),
    defaults: optional(dict("Its variables.")),
    saltenv,
  },
  run: setFrom,
});
