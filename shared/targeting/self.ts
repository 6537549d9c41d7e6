import type { Context } from "../functions/context.ts";
import type { Target } from "../functions/fleet.ts";
import { compileTarget, TargetError } from "./target.ts";
import { targetingOptions } from "./targeting.options.ts";

/** Whether a context's own minion matches. A malformed target is logged, and does not. */
export async function matchesSelf(
  context: Context,
  target: Target,
  { id = context.config.id, delimiter }: { readonly id?: string; readonly delimiter?: string } = {},
): Promise<boolean> {
  try {
    const matches = compileTarget(target, { ...targetingOptions.read(context.config), delimiter });
    return matches({
      id,
      grains: context.grains,
      pillar: matches.needsPillar ? await context.pillar.current() : undefined,
      labels: matches.needsLabels ? await context.labels?.() : undefined,
    });
  } catch (error) {
    if (!(error instanceof TargetError)) throw error;
    context.log.error(error.message);
    return false;
  }
}
