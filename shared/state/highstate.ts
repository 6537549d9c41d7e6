// Which SLS files the state top files give this minion.
import { UserError } from "../errors.ts";
import { parseSaltUrl } from "../files/url.ts";
import type { Context } from "../functions/context.ts";
import { renderSls } from "../render/pipeline.ts";
import { type Candidate, compileTarget, TargetError } from "../targeting/target.ts";
import { targetingOptions } from "../targeting/targeting.options.ts";
import { str } from "../values/repr.ts";
import { asList, isDict } from "../values/value.ts";
import { stateOptions, topOptions } from "./state.options.ts";
import { overlayTops, type RenderTop, readRule, readTops, type Top, type TopRule } from "./top.ts";

/** Each environment's top files. */
type Tops = Map<string, Top[]>;

const sectionOf = (tops: readonly Top[], saltenv: string): Top =>
  new Map([...overlayTops(tops)].filter(([name]) => name === saltenv));

const joinRules = (old: TopRule, rule: TopRule): TopRule => ({
  ...rule,
  type: rule.type ?? old.type,
  names: [...new Set([...old.names, ...rule.names])],
  settings: [...old.settings, ...rule.settings],
});

const STRATEGIES = {
  /** The top file of `base` speaks for any environment. Another speaks for its own, where `base` is silent. */
  merge(tops: Tops): Top {
    const merged = overlayTops(tops.get("base") ?? []);
    for (const [saltenv, own] of tops) {
      const rules = sectionOf(own, saltenv).get(saltenv);
      if (rules && !merged.has(saltenv)) merged.set(saltenv, rules);
    }
    return merged;
  },
  same: (tops: Tops, fallback: string): Top =>
    overlayTops([...tops].map(([saltenv, own]) => sectionOf(own.length ? own : (tops.get(fallback) ?? []), saltenv))),
  merge_all: (tops: Tops): Top => overlayTops([...tops.values()].flat(), joinRules),
};

export async function stateEnvironments({ config, files }: Context): Promise<string[]> {
  const { env_order } = topOptions.read(config);
  const served = await files.environments();
  return [...new Set(env_order.length ? env_order.filter((name) => served.includes(name)) : ["base", ...served])];
}

async function mergedTop(context: Context, file: string | undefined): Promise<Top> {
  const { config, files } = context;
  const options = topOptions.read(config);
  const name = file ?? options.state_top;
  const path = parseSaltUrl(name)?.path ?? name.replace(/^\//, "");
  const render: RenderTop = async (path, saltenv) => {
    const source = (await files.read(path, saltenv)) ?? "";
    return (await renderSls({ ...context, saltenv }, { source, path, saltenv })).data;
  };
  const only = stateOptions.read(config).saltenv ?? options.state_top_saltenv;
  const tops: Tops = new Map();
  for (const saltenv of only ? [only] : await stateEnvironments(context)) {
    tops.set(saltenv, await readTops(files, path, saltenv, render));
  }
  return STRATEGIES[options.top_file_merging_strategy](tops, options.default_top);
}

/** Tells whether a rule is for this minion. As in Salt, a malformed target matches nothing, and the rest go on. */
async function ruleMatcher(context: Context): Promise<(rule: TopRule) => Promise<boolean>> {
  const { config, grains, pillar, log } = context;
  const minion = { id: config.id, grains, pillar: await pillar.current() };
  let labels: Candidate["labels"];
  return async ({ target, type = "compound", place }) => {
    try {
      const matches = compileTarget({ expression: target, type }, targetingOptions.read(config));
      if (matches.needsLabels) labels ??= await context.labels?.();
      return matches({ ...minion, labels });
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      log.error(new UserError(error.message, place).message);
      return false;
    }
  };
}

/** SLS names by environment. A top file that is malformed throws. */
export async function matchTop(context: Context, file?: string): Promise<Map<string, string[]>> {
  const [top, matches] = [await mergedTop(context, file), await ruleMatcher(context)];
  const environments = await stateEnvironments(context);
  const only = stateOptions.read(context.config).saltenv;
  const found = new Map<string, string[]>();
  const add = (saltenv: string, names: readonly string[]): unknown =>
    found.set(saltenv, [...(found.get(saltenv) ?? []), ...names]);
  const follow = async (rule: TopRule, saltenv: string): Promise<void> => {
    if (!(await matches(rule))) return;
    add(saltenv, rule.names);
    for (const [key, value] of rule.settings) {
      if (key === "subfilter" && isDict(value)) {
        for (const [target, items] of value) await follow(readRule(str(target), items, rule.place), saltenv);
      } else if (environments.includes(key)) add(key, asList(value).map(str));
    }
  };
  for (const [saltenv, rules] of top) {
    if (!only || saltenv === only) for (const rule of rules.values()) await follow(rule, saltenv);
  }
  return found;
}
