import { messageOf, UserError } from "../../../shared/errors.ts";
import { anyValue, flag, keywords, optional, rest, text } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { MINE_QUERY, mineAnswer } from "../../../shared/functions/mine.ts";
import { matchesSelf } from "../../../shared/targeting/self.ts";
import { compileTarget } from "../../../shared/targeting/target.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, isDict, isList, toDict, truthy, type Value } from "../../../shared/values/value.ts";

/** Where a masterless minion keeps its own entries, in the store of `data.*`. */
const LOCAL_KEY = "mine_cache";
const OWN_KEYWORDS = ["mine_function", "allow_tgt", "allow_tgt_type"];

interface Recipe {
  readonly args: Value[];
  /** The function's own, and `OWN_KEYWORDS`. */
  readonly kwargs: Dict;
}

/** An entry of `mine_functions` is a mapping of keywords, or a list of arguments among which mappings are keywords. */
function recipeOf(written: Value): Recipe {
  const items = isList(written) || isDict(written) ? asList(written) : [];
  return {
    args: items.filter((item) => !isDict(item)),
    kwargs: new Map(items.filter(isDict).flatMap((part) => [...part])),
  };
}

const functionOf = (name: string, { kwargs }: Recipe): string => str(kwargs.get("mine_function") || name);
const passedOn = ({ kwargs }: Recipe): Dict => new Map([...kwargs].filter(([key]) => !OWN_KEYWORDS.includes(str(key))));

async function entryFor(name: string, recipe: Recipe, context: Context): Promise<Dict> {
  const [allow_tgt, allow_tgt_type] = [
    recipe.kwargs.get("allow_tgt") || undefined,
    recipe.kwargs.get("allow_tgt_type") || undefined,
  ];
  // A target that cannot be read would hide the entry from everyone, with no word.
  if (allow_tgt !== undefined && allow_tgt_type !== "nodegroup" && !str(allow_tgt).includes("N@")) {
    compileTarget({ expression: allow_tgt, type: str(allow_tgt_type ?? "glob") });
  }
  const value = await call(context, functionOf(name, recipe), recipe.args, passedOn(recipe));
  return toDict({ value, allow_tgt, allow_tgt_type });
}

async function localEntries(context: Context): Promise<Dict> {
  const kept = await call(context, "data.get", [LOCAL_KEY]);
  return isDict(kept) ? kept : new Map();
}

async function change(
  context: Context,
  asked: { entries?: Map<string, Dict>; drop?: string[]; clear?: boolean },
): Promise<true> {
  if (context.upstream) await context.upstream.ask("mine.change", asked);
  else if (context.fleet)
    throw new UserError("The master has no entries of its own in the mine. Run this on a minion.");
  else {
    const kept: Dict = asked.clear ? new Map() : await localEntries(context);
    for (const name of asked.drop ?? []) kept.delete(name);
    for (const [name, entry] of asked.entries ?? []) kept.set(name, entry.get("value") ?? null);
    await call(context, "data.update", [LOCAL_KEY, kept]);
  }
  return true;
}

async function recipesIn(given: Value | undefined, context: Context): Promise<[string, Value][]> {
  const all = truthy(given) ? given : await call(context, "config.merge", ["mine_functions", new Map()]);
  return isDict(all) ? [...all].map(([name, one]) => [str(name), one]) : asList(all).map((name) => [str(name), null]);
}

export const update = defineFunction({
  summary: "Run the `mine_functions` of the configuration and the pillar, and publish what they give.",
  notes: "If one of them fails, the others are still published, its old entry stays, and the exit status is 1.",
  effect: "idempotent",
  args: {
    clear: optional(flag("Drop this minion's other entries."), false),
    mine_functions: optional(anyValue("These, in place of the configured ones.")),
  },
  async run({ clear, mine_functions }, context) {
    const recipes = await recipesIn(mine_functions, context);
    if (!recipes.length && !clear) return null;
    const [entries, failures] = [new Map<string, Dict>(), [] as string[]];
    for (const [name, written] of recipes) {
      await entryFor(name, recipeOf(written), context).then(
        (entry) => entries.set(name, entry),
        (error) => failures.push(`The mine function '${name}' failed: ${messageOf(error)}`),
      );
    }
    await change(context, { entries, clear });
    return failures.length ? withStatus(failures.join("\n"), 1) : true;
  },
});

export const send = defineFunction({
  summary: "Run one function, and publish what it gives.",
  effect: "idempotent",
  args: {
    name: text("The entry's name, which is the function unless `mine_function` names another."),
    args: rest(anyValue("The function's arguments.")),
    kwargs: keywords(
      "Its keyword arguments; and `mine_function`, and `allow_tgt` with `allow_tgt_type` for who may read it.",
    ),
  },
  aliases: { func: "name" },
  run: async ({ name, args, kwargs }, context) =>
    change(context, { entries: new Map([[name, await entryFor(name, { args, kwargs }, context)]]) }),
});

export const get = defineFunction({
  summary: "Read what minions have published, by minion.",
  notes: "On a minion, a target over pillar matches whole values only. A masterless minion has only its own entries.",
  effect: "reads",
  args: { ...MINE_QUERY, exclude_minion: optional(flag("Leave out this minion's own."), false) },
  aliases: { expr_form: "tgt_type" },
  async run({ exclude_minion, ...query }, context) {
    const { id } = context.config;
    const own = async (name: string): Promise<Dict> => {
      const entries = (await matchesSelf(context, { expression: query.tgt, type: query.tgt_type }))
        ? await localEntries(context)
        : new Map();
      return new Map(entries.has(name) ? [[id, entries.get(name)]] : []);
    };
    const fromMaster =
      context.upstream?.ask("mine.get", query, { repeatable: true }) ??
      context.fleet?.runner({ function: "mine.get", args: [], kwargs: toDict(query) }).then(({ value }) => value);
    const answer = await (fromMaster ?? mineAnswer(query.fun, own));
    if (!exclude_minion || !isDict(answer)) return answer;
    const byName = isList(query.fun) || str(query.fun).includes(",");
    for (const values of byName ? answer.values() : [answer]) if (isDict(values)) values.delete(id);
    return answer;
  },
});

const remove = defineFunction({
  summary: "Drop one of this minion's entries.",
  effect: "idempotent",
  args: { fun: text("Its name.") },
  run: ({ fun }, context) => change(context, { drop: [fun] }),
});

export { remove as delete };

export const flush = defineFunction({
  summary: "Drop all of this minion's entries.",
  effect: "idempotent",
  args: {},
  run: (_, context) => change(context, { clear: true }),
});

export const valid = defineFunction({
  summary: "The configured `mine_functions` whose function is there.",
  effect: "reads",
  args: {},
  async run(_, context) {
    const recipes = await recipesIn(undefined, context);
    const found: Dict = new Map();
    for (const [name, written] of recipes) {
      const recipe = recipeOf(written);
      const target = functionOf(name, recipe);
      const listed = [...recipe.args, ...[...passedOn(recipe)].map((pair) => new Map([pair]))];
      if (await context.functions.find(target))
        found.set(name, target === name ? written : new Map([[target, listed]]));
    }
    return recipes.length ? found : null;
  },
});
