// States that touch nothing, for trying out requisites and for stopping a run with a message.
import {
  anyValue,
  type Bound,
  dict,
  either,
  flag,
  kind,
  listOf,
  optional,
  text,
} from "../../../shared/functions/args.ts";
import {
  change,
  deferred,
  defineState,
  failed,
  type Plan,
  type Report,
  type StateContext,
  type StateDefinition,
  unchanged,
} from "../../../shared/functions/state.ts";
import { lookup } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { isDict, isInt, isList, type Value } from "../../../shared/values/value.ts";

const PRETENDED = { testing: { old: "Unchanged", new: "Something pretended to change" } };

const name = text("Any name.");

const PLAIN = {
  name,
  comment: optional(anyValue("The comment of its result.")),
  result: optional(flag("Its result when a watched state changed."), true),
  changes: optional(either(dict(), flag(), "Its changes when a watched state changed.")),
};

/** A list is a comment of several lines. */
const commentOr = (comment: Value | undefined, usual: string): string =>
  isList(comment) ? comment.map(str).join("\n") : str(comment ?? usual);

const always = (report: Report): Plan =>
  deferred(
    () => report,
    () => report,
  );

function onWatch(args: Partial<Bound<typeof PLAIN>>, { state }: StateContext): Plan {
  const watched = (state.triggers ?? []).map((one) => `${one.function.split(".")[0]}: ${one.id}`);
  const changes = isDict(args.changes) ? args.changes : { "Requisites with changes": watched };
  return always({ result: args.result ?? true, changes, comment: commentOr(args.comment, "Watch statement fired.") });
}

const pretending = (summary: string, plan: (comment: Value | undefined) => Plan): StateDefinition<typeof PLAIN> =>
  defineState({ summary, idempotent: true, args: PLAIN, plan: ({ comment }) => plan(comment), onWatch });

export const succeed_without_changes = pretending("Succeed, and report no change.", (comment) =>
  unchanged(commentOr(comment, "Success!")),
);

export const nop = pretending("Do nothing. It serves to group requisites.", (comment) =>
  unchanged(commentOr(comment, "Success!")),
);

export const fail_without_changes = pretending("Fail, and report no change.", (comment) =>
  failed(commentOr(comment, "Failure!")),
);

export const succeed_with_changes = pretending("Succeed, and report a pretended change.", (comment) =>
  change(PRETENDED, () => ({ comment: commentOr(comment, "Success!") }), "It would succeed with changes."),
);

export const fail_with_changes = pretending("Fail, and report a pretended change.", (comment) => {
  const report = { result: false, changes: PRETENDED, comment: commentOr(comment, "Failure!") };
  return change(PRETENDED, () => report, "It would fail with changes.");
});

const flagOrRandom = kind<boolean | "random">("True, False or Random", (value) => {
  if (typeof value === "boolean") return value;
  return str(value).toLowerCase() === "random" ? "random" : undefined;
});

const decide = (choice: boolean | "random"): boolean => (choice === "random" ? Math.random() < 0.5 : choice);

export const configurable_test_state = defineState({
  summary: "Give a chosen result.",
  idempotent: true,
  args: {
    name,
    changes: optional(flagOrRandom("Whether it reports a pretended change."), true),
    result: optional(flagOrRandom("Whether it succeeds."), true),
    comment: PLAIN.comment,
    warnings: optional(listOf(text(), "The warnings of its result."), []),
  },
  plan({ changes, result, comment, warnings }) {
    const report = { changes: decide(changes) ? PRETENDED : {}, comment: commentOr(comment, ""), warnings };
    return deferred(
      () => ({ ...report, result: changes === false ? true : null }),
      () => ({ ...report, result: decide(result) }),
    );
  },
  onWatch: ({ result, comment }, context) => onWatch({ result: decide(result), comment }, context),
});

export const show_notification = defineState({
  summary: "Show a text as the state's comment.",
  idempotent: true,
  args: { name, text: optional(anyValue("The text.")) },
  plan: ({ text }) => (text ? unchanged(commentOr(text, "")) : failed("test.show_notification needs a 'text'.")),
  onWatch: (_args, context) => onWatch({}, context),
});

const keys = (what: string) => optional(listOf(text(), `Pillar keys that must ${what}.`), []);

const TYPES = {
  present: ["there", () => true],
  boolean: ["True or False", (value) => typeof value === "boolean"],
  integer: ["a whole number", (value) => isInt(value) || typeof value === "boolean"],
  string: ["text", (value) => typeof value === "string"],
  listing: ["a list", isList],
  dictionary: ["a mapping", isDict],
} satisfies Record<string, [string, (value: Value) => boolean]>;

export const check_pillar = defineState({
  summary: "Fail unless pillar keys are there, and of the right types.",
  idempotent: true,
  args: {
    name,
    present: keys("be there"),
    boolean: keys("be True or False"),
    integer: keys("be whole numbers"),
    string: keys("be text"),
    listing: keys("be lists"),
    dictionary: keys("be mappings"),
    verbose: optional(flag("Also list the keys that are fine."), false),
  },
  async plan(args, context) {
    const pillar = await context.pillar.current();
    const checks = Object.entries(TYPES).flatMap(([type, [wanted, fits]]) =>
      args[type as keyof typeof TYPES].map((key) => {
        const value = lookup(pillar, key) ?? null;
        const isFine = value !== null && fits(value);
        return {
          isFine,
          line: `Pillar key "${key}" is ${value === null ? "missing" : isFine ? wanted : `not ${wanted}`}.`,
        };
      }),
    );
    if (!checks.length) return failed(`test.check_pillar needs keys under one of: ${Object.keys(TYPES).join(", ")}.`);
    const comment = checks.flatMap(({ isFine, line }) => (args.verbose || !isFine ? [line] : [])).join("\n");
    return checks.every(({ isFine }) => isFine) ? unchanged(comment) : failed(comment);
  },
  onWatch: (_args, context) => onWatch({}, context),
});
