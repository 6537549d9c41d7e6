import { dict, flag, listOf, mapOf, optional, text } from "../../shared/functions/args.ts";
import { MINE_QUERY } from "../../shared/functions/mine.ts";
import { str } from "../../shared/values/repr.ts";
import type { Dict } from "../../shared/values/value.ts";
import { changeMine, type MineEntry, readMine } from "../keys/mine.ts";
import { defineAsk } from "../services.ts";

function entryOf(sent: Dict): MineEntry {
  const expression = sent.get("allow_tgt") ?? undefined;
  const readers =
    expression === undefined ? undefined : { expression, type: str(sent.get("allow_tgt_type") ?? "glob") };
  return { value: sent.get("value") ?? null, readers };
}

export const get = defineAsk({
  summary: "Entries of the mine, as far as their owners let this minion read them.",
  effect: "reads",
  args: MINE_QUERY,
  run: ({ tgt, tgt_type, fun }, master) => readMine(master, { expression: tgt, type: tgt_type }, fun, master.minion),
});

export const change = defineAsk({
  summary: "Change this minion's own entries.",
  args: {
    entries: optional(mapOf(dict()), new Map()),
    drop: optional(listOf(text()), []),
    clear: optional(flag(), false),
  },
  run({ entries, drop, clear }, master) {
    const read = new Map([...entries].map(([name, sent]) => [name, entryOf(sent)]));
    return changeMine(master, master.minion, read, clear ? "all" : drop);
  },
});
