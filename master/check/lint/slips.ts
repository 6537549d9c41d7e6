// Rules for what is valid, and seldom meant.
import { about, type Node } from "../../../shared/state/graph.ts";
import { GUARDS } from "../../../shared/state/keywords.ts";
import { field } from "../../../shared/state/low.ts";
import { stateOptions } from "../../../shared/state/state.options.ts";
import { truthy } from "../../../shared/values/value.ts";
import { readableCalls } from "../calls.ts";
import type { CheckContext, Subject } from "../subject.ts";

const FAILING_FUNCTION = /^(test\.(exception|raise_exception|false)|error\.error)$/;
const FAILING_COMMAND = /^((\/usr)?\/bin\/)?false$|(^|;|&&)\s*exit [1-9]\d*$/;
const STATE_FUNCTION = /^state\.(apply|sls|highstate|top)$/;

const failsHard = ({ low }: Node, { config }: CheckContext): boolean =>
  truthy(low.get("failhard") ?? stateOptions.read(config).failhard);

const onfailTargets = ({ needs }: Node): Node[] =>
  [...needs].flatMap(([kind, targets]) => (kind.startsWith("onfail") ? targets : []));

const isConditional = ({ low, needs }: Node): boolean =>
  GUARDS.some((guard) => low.has(guard)) || [...needs.keys()].some((kind) => /^(on|prereq$)/.test(kind));

async function alwaysFails(node: Node, context: CheckContext): Promise<boolean> {
  const { low, state } = node;
  if (state.function.startsWith("test.fail_")) return true;
  if (state.function === "test.configurable_test_state") return low.get("result") === false;
  if (state.function === "cmd.run") return FAILING_COMMAND.test(field(low, "name").trim());
  if (/^module\.(wait|watch)$/.test(state.function)) return false;
  return (await readableCalls(node, context)).some(({ call }) => FAILING_FUNCTION.test(call.function));
}

export async function haltsAlways(node: Node, { context }: Subject): Promise<string[]> {
  const handler = node.needs.get("require")?.find((target) => onfailTargets(target).length);
  if (!handler || isConditional(node) || !(await alwaysFails(node, context))) return [];
  const watched = onfailTargets(handler).map(({ module, state }) => `${module}: ${state.id}`);
  const effect = failsHard(node, context) ? "stops the run" : "fails the run";
  const sentences = [
    `'${node.state.id}' ${effect} even when all goes well.`,
    `It requires '${handler.state.id}', which its 'onfail' skips then, and a skipped state meets a 'require'.`,
    `Give it 'onfail: [${watched.join(", ")}]' too.`,
  ];
  return [about(node.low, "require", sentences.join("\n"))];
}

function isDeploy({ low, state }: Node): boolean {
  if (state.function === "salt.function") return STATE_FUNCTION.test(field(low, "name"));
  return state.function === "salt.rollout" || (state.function === "salt.state" && !truthy(low.get("test")));
}

/** A `prereq` heeds only the dry run of its target, and `prerequired` is how it is heeded in turn. */
export function uncheckedDeploys({ order, context }: Subject): string[] {
  const heeded = new Set(
    order.flatMap(({ needs }) => [...needs].flatMap(([kind, targets]) => (kind === "prereq" ? [] : targets))),
  );
  return order.flatMap((node, index) => {
    if (!isDeploy(node) || heeded.has(node) || failsHard(node, context)) return [];
    const next = order.find((later, at) => at > index && !onfailTargets(later).length);
    if (!next) return [];
    const { id } = node.state;
    const sentences = [
      `Nothing depends on '${id}', so if it fails the run goes on with '${next.state.id}'.`,
      `Give the steps that need it 'require: [salt: ${id}]', or give it 'failhard: True'.`,
    ];
    return about(node.low, undefined, sentences.join("\n"));
  });
}
