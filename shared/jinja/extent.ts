// A value may hold another many times over, so what is small in memory can be vast to whatever walks it.
import { UserError } from "../errors.ts";
import { limits } from "../limits.ts";
import { Opaque } from "../values/value.ts";
import type { Item, TemplateObject } from "./objects.ts";
import { checkSize } from "./output.ts";

/** Refuses what is too large to print, copy or hand on. Says whether it is data throughout, with no object in it. */
export function checkExtent(whole: Item): boolean {
  if (typeof whole !== "object") return true;
  const open: Item[] = [];
  let values = 0;
  let characters = 0;
  let isData = true;
  const visit = (item: Item): void => {
    if (typeof item === "string" || item instanceof Uint8Array) characters += item === whole ? 0 : item.length;
    else if (item instanceof Opaque) {
      isData = false;
      visit((item as TemplateObject).fields ?? null);
    } else if (Array.isArray(item) || item instanceof Map) enter(item);
  };
  const enter = (holder: Item[] | Map<Item, Item>): void => {
    if (open.includes(holder)) return;
    values += Array.isArray(holder) ? holder.length : holder.size;
    if (values > limits.max_template_values) {
      throw new UserError(
        `This holds over ${limits.max_template_values} values, counting each as often as it occurs (max_template_values).`,
      );
    }
    open.push(holder);
    if (Array.isArray(holder)) for (const item of holder) visit(item);
    else {
      for (const key of holder.keys()) visit(key);
      for (const item of holder.values()) visit(item);
    }
    open.pop();
  };
  visit(whole);
  checkSize(characters);
  return isData;
}
