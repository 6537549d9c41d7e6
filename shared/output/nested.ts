// The default outputter: data as an indented tree.
import { isUtf8 } from "node:buffer";
import { sortedEntries } from "../values/pprint.ts";
import { repr, str } from "../values/repr.ts";
import { isDict, isList, type Value } from "../values/value.ts";
import { type Colour, linesOf, paint, type Style } from "./style.ts";

export interface NestedOptions extends Style {
  /** A failure's keys are red. */
  readonly retcode?: number;
}

export function nested(data: Value, options: NestedOptions, margin = 0): string {
  const lines: string[] = [];
  const add = (indent: number, colour: Colour, text: string, suffix = ""): void => {
    lines.push(" ".repeat(indent) + paint(options, colour, text) + suffix);
  };
  const frame = (usual: Colour): Colour => (options.retcode ? "red" : usual);

  function show(value: Value, indent: number, bullet = ""): void {
    if (value instanceof Uint8Array) {
      show(isUtf8(value) ? Buffer.from(value).toString() : repr(value), indent, bullet);
    } else if (typeof value === "string") {
      for (const [i, line] of linesOf(value).entries()) {
        add(indent, "green", (i ? " ".repeat(bullet.length) : bullet) + line);
      }
    } else if (isList(value)) {
      for (const item of value) {
        const holdsMore = isList(item) || isDict(item);
        if (holdsMore) add(indent, frame("green"), "|_");
        show(item, holdsMore ? indent + 2 : indent, "- ");
      }
    } else if (isDict(value)) {
      if (indent) add(indent, frame("cyan"), "----------");
      for (const [key, item] of sortedEntries(value)) {
        add(indent, frame("cyan"), str(key), ":");
        show(item, indent + 4);
      }
    } else add(indent, "boldYellow", bullet + repr(value));
  }

  show(data, margin);
  return lines.join("\n");
}

/** For minions that gave no answer: the same tree, with its text in red. */
export function noReturn(data: Value, style: Style, indent = 0): string {
  const margin = " ".repeat(indent);
  if (!isDict(data)) return paint(style, "red", str(data).replace(/^/gm, margin));
  return sortedEntries(data)
    .map(([key, item]) => `${paint(style, "cyan", margin + str(key))}:\n${noReturn(item, style, indent + 4)}`)
    .join("\n");
}
