// What the minion's and the master's sides of the mine share.
import { str } from "../values/repr.ts";
import { type Dict, isList, type Value } from "../values/value.ts";
import { anyValue, optional, text } from "./args.ts";

export const MINE_QUERY = {
  tgt: anyValue("The minions whose entries are wanted."),
  fun: anyValue("The entry's name. With a list of names, or commas, the answer is by name and then by minion."),
  tgt_type: optional(text("How `tgt` is read: glob, list, grain, compound and so on."), "glob"),
};

/** The answer to `mine.get`, from what gives one name's values by minion. */
export async function mineAnswer(fun: Value, valuesOf: (name: string) => Promise<Dict>): Promise<Dict> {
  const names = [...new Set(isList(fun) ? fun.map(str) : str(fun).split(","))];
  const found = await Promise.all(names.map(async (name): Promise<[string, Dict]> => [name, await valuesOf(name)]));
  if (!isList(fun) && names.length === 1 && found[0]) return found[0][1];
  return new Map(found.filter(([, values]) => values.size > 0));
}
