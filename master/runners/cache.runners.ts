import { optional, text } from "../../shared/functions/args.ts";
import { changeMine, mineOf } from "../keys/mine.ts";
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

const clearing = (...parts: (Part | "mine")[]): RunnerDefinition =>
  defineRunner({
    summary: `Drop the cached ${parts.join(" and ")} of minions, until each next refreshes or connects.`,
    effect: "idempotent",
    args: { tgt: optional(TGT, null), tgt_type: TGT_TYPE },
    async run(args, master) {
      if (args.tgt === null) return false;
      const ids = await master.minions.resolve(targetOf(args));
      await master.minions.clear(
        ids,
        parts.filter((part) => part !== "mine"),
      );
      if (parts.includes("mine")) await Promise.all(ids.map((id) => changeMine(master, id, new Map(), "all")));
      return true;
    },
  });

export const grains = cached("grains");
export const pillar = cached("pillar");
export const labels = defineRunner({
  summary: "Show the labels that the master holds for minions.",
  effect: "reads",
  args: { tgt: optional(TGT, "*"), tgt_type: TGT_TYPE },
  run: async (args, context) => new Map((await minionsOf(context, args)).map((one) => [one.id, new Map(one.labels)])),
});

export const clear_grains = clearing("grains");
export const clear_pillar = clearing("pillar");
export const clear_all = clearing("grains", "pillar", "mine");
export const clear_mine = clearing("mine");

export const clear_mine_func = defineRunner({
  summary: "Drop one entry of the mine, for minions.",
  effect: "idempotent",
  args: { tgt: TGT, tgt_type: TGT_TYPE, clear_mine_func_flag: text("The entry's name.") },
  async run(args, master) {
    const ids = await master.minions.resolve(targetOf(args));
    await Promise.all(ids.map((id) => changeMine(master, id, new Map(), [args.clear_mine_func_flag])));
    return true;
  },
});

export const mine = defineRunner({
  summary: "Show all that minions have published in the mine.",
  effect: "reads",
  args: { tgt: optional(TGT, "*"), tgt_type: TGT_TYPE },
  async run(args, master) {
    const ids = await master.minions.resolve(targetOf(args));
    return new Map(await Promise.all(ids.map(async (id) => [id, await mineOf(master, id)] as const)));
  },
});
