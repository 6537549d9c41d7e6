import { optional } from "../../shared/functions/args.ts";
import { defineRunner, type RunnerDefinition } from "../services.ts";
import { minionsOf, TGT, TGT_TYPE, targetOf } from "./common.ts";

type Part = "grains" | "pillar";

const cached = (part: Part): RunnerDefinition =>
  defineRunner({
    summary: `Show the ${part} that the master has cached for minions. Nothing is sent to them.`,
    effect: "reads",
    args: { tgt: optional(TGT, "*"), tgt_type: TGT_TYPE },
    run: async (args, context) => new Map((await minionsOf(context, args)).map((one) => [one.id, one[part] ?? {}])),
  });

const clearing = (...parts: Part[]): RunnerDefinition =>
  defineRunner({
    summary: `Drop the cached ${parts.join(" and ")} of minions, until each next refreshes or connects.`,
    effect: "idempotent",
    args: { tgt: optional(TGT, null), tgt_type: TGT_TYPE },
    async run(args, { minions }) {
      if (args.tgt === null) return false;
      await minions.clear(await minions.resolve(targetOf(args)), parts);
      return true;
    },
  });

export const grains = cached("grains");
export const pillar = cached("pillar");
export const clear_grains = clearing("grains");
export const clear_pillar = clearing("pillar");
export const clear_all = clearing("grains", "pillar");
