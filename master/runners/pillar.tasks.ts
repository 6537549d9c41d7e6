import { UserError } from "../../shared/errors.ts";
import { Compilation } from "../../shared/pillar/compilation.ts";
import { rootsTree } from "../../shared/pillar/compile.ts";
import { readTop } from "../../shared/pillar/tree.ts";
import type { TopRule } from "../../shared/state/top.ts";
import type { Dict, Value } from "../../shared/values/value.ts";
import { asMinion, type PillarOwner } from "../worker/master.tasks.ts";
import { defineTask } from "../worker/task.ts";

function asWritten({ type, settings, names }: TopRule): Value[] {
  const pairs: (readonly [string, Value])[] = type ? [["match", type], ...settings] : [...settings];
  return [...pairs.map((pair): Dict => new Map([pair])), ...names];
}

export const top = defineTask({
  summary: "Render and merge the pillar's top files for one minion.",
  async run({ saltenv, ...owner }: PillarOwner & { saltenv: string }, context): Promise<Dict> {
    const compilation = new Compilation(asMinion(context, owner), { saltenv });
    const merged = await readTop(compilation, rootsTree(compilation));
    if (compilation.errors.size) throw new UserError([...compilation.errors].join("\n"));
    const section = (rules: Map<string, TopRule>): Dict =>
      new Map([...rules].map(([target, rule]) => [target, asWritten(rule)]));
    return new Map([...merged].map(([name, rules]) => [name, section(rules)]));
  },
});
