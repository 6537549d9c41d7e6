// The outputter of `salt-key`.

import { sortedEntries } from "../values/pprint.ts";
import { str } from "../values/repr.ts";
import { asList, type Dict, isDict } from "../values/value.ts";
import { type Colour, paint, type Style } from "./style.ts";

const GROUPS = new Map<string, [title: string, titleColour: Colour, colour: Colour]>([
  ["local", ["Local", "boldMagenta", "magenta"]],
  ["minions", ["Accepted", "boldGreen", "green"]],
  ["minions_denied", ["Denied", "boldMagenta", "magenta"]],
  ["minions_pre", ["Unaccepted", "boldRed", "red"]],
  ["minions_rejected", ["Rejected", "boldBlue", "blue"]],
]);

/** Undefined for data that is not a listing of keys. */
export function keyListing(data: Dict, style: Style): string | undefined {
  const lines: string[] = [];
  for (const [name, keys] of sortedEntries(data)) {
    const group = GROUPS.get(str(name));
    if (!group) return undefined;
    const [title, titleColour, colour] = group;
    const rows = isDict(keys)
      ? sortedEntries(keys).map(([id, detail]) => `${str(id)}:  ${str(detail)}`)
      : asList(keys).map(str).sort();
    lines.push(paint(style, titleColour, `${title} Keys:`), ...rows.map((row) => paint(style, colour, row)));
  }
  return lines.join("\n");
}
