// A minion sets its own grains, so a pillar top that matches on them lets it pick its pillar.
import { describePlace, UserError } from "../../../shared/errors.ts";
import type { FileClient } from "../../../shared/files/client.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { Compilation } from "../../../shared/pillar/compilation.ts";
import { rootsTree } from "../../../shared/pillar/compile.ts";
import { completeRequest } from "../../../shared/pillar/request.ts";
import { topPath } from "../../../shared/pillar/tree.ts";
import { type Rendered, renderSls } from "../../../shared/render/pipeline.ts";
import { readTops, type TopRule } from "../../../shared/state/top.ts";
import { compileTarget, TargetError } from "../../../shared/targeting/target.ts";
import { targetingOptions } from "../../../shared/targeting/targeting.options.ts";
import { isDict, type Value } from "../../../shared/values/value.ts";
import type { Subject } from "../subject.ts";

function usesGrains({ target, type = "compound" }: TopRule, { config }: Context): boolean {
  try {
    return compileTarget({ expression: target, type }, targetingOptions.read(config)).needsGrains;
  } catch (error) {
    if (error instanceof TargetError) return false;
    throw error;
  }
}

function describeRule({ target, names, place }: TopRule, section: string, rendered: Rendered | undefined): string {
  const targets = isDict(rendered?.data) ? rendered.data.get(section) : undefined;
  const { file, line } = (isDict(targets) && rendered?.places.of(targets, target)) || place;
  const sentences = [
    `The target '${target}' goes by grains, which a minion sets itself: any minion can get ${names.join(", ")}.`,
    "If that is secret, match minion ids, or labels (T@role:db), which only the master sets.",
  ];
  return `${describePlace({ file: `pillar:${file}`, line })}: ${sentences.join("\n")}`;
}

async function inEnvironment(context: Context, files: FileClient, saltenv: string): Promise<string[]> {
  const rendered = new Map<string, Rendered>();
  const render = async (path: string): Promise<Value> => {
    const file = await renderSls(context, { files, path, saltenv, source: (await files.read(path, saltenv)) ?? "" });
    rendered.set(path, file);
    return file.data;
  };
  // A top file that does not render is among the errors of the pillar.
  const tops = await readTops(files, topPath(context.config), saltenv, render).catch((error: unknown) => {
    if (error instanceof UserError) return [];
    throw error;
  });
  return tops
    .flatMap((top) => [...top])
    .flatMap(([section, rules]) =>
      [...rules.values()]
        .filter((rule) => usesGrains(rule, context))
        .map((rule) => describeRule(rule, section, rendered.get(rule.place.file))),
    );
}

export async function grainsInPillarTop({ context, request }: Subject): Promise<string[]> {
  const { saltenv, pillarenv, pillar: override } = request;
  const compilation = new Compilation(context, completeRequest(context.config, { saltenv, pillarenv, override }));
  const { files, tops } = rootsTree(compilation);
  return (await Promise.all(tops.map((top) => inEnvironment(compilation.context, files, top)))).flat();
}
