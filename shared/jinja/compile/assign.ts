import { Namespace } from "../builtins/globals.ts";
import type { Frame } from "../frame.ts";
import { refuse } from "../native.ts";
import type { Item } from "../objects.ts";
import { unpack } from "../protocol.ts";
import type { Target } from "../syntax/nodes.ts";

export function assign(target: Target, item: Item, frame: Frame, hidden = false): undefined {
  if (typeof target === "string") frame.set(target, item, hidden);
  else if (Array.isArray(target)) {
    const items = unpack(item, target.length);
    for (const [i, part] of target.entries()) assign(part, items[i] ?? null, frame);
  } else {
    const holder = frame.get(target.namespace) ?? null;
    if (!(holder instanceof Namespace)) refuse(holder, `'${target.namespace}' to be a namespace()`);
    holder.fields.set(target.name, item);
  }
}
