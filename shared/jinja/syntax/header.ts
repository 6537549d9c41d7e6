// The `#jinja2:` line, with which a template sets its own options.
import { UserError } from "../../errors.ts";
import { parseJson } from "../../values/json.ts";
import { type Dict, isDict, type Value } from "../../values/value.ts";
import type { Source } from "./lexer.ts";
import { type Settings, withOptions } from "./settings.ts";

/** It is the first line, or follows a `#!` line or the blank that one has left. */
const HEADER = /^((?:#![^\r\n]*)?\r?\n)?#jinja2:([^\r\n]*)(?:\r?\n)?/;
const PAIR = /\s*(\w+)\s*:\s*(?:"([^"]*)"|'([^']*)'|([^,]*?))\s*(?:,|$)/gy;
const WORDS = new Map<string, Value>(Object.entries({ true: true, false: false, none: null }));

/** Either a JSON object, or `name: value` pairs between commas. */
function readOptions(text: string): Dict {
  const json = text.startsWith("{") ? parseJson(text) : undefined;
  if (isDict(json)) return json;
  const pairs = [...text.matchAll(PAIR)];
  if (pairs.map(([all]) => all).join("") !== text) throw new UserError('Write the options as {"trim_blocks": true}.');
  return new Map(
    pairs.map(([, name = "", double, single, bare = ""]) => {
      const quoted = (double ?? single)?.replaceAll("\\n", "\n").replaceAll("\\r", "\r");
      const word = WORDS.get(bare.toLowerCase());
      return [name, quoted ?? (word === undefined ? bare : word)];
    }),
  );
}

export function readHeader(text: string, file: string, settings: Settings): Source {
  const [all, before = "", options = ""] = HEADER.exec(text) ?? [];
  if (!all) return { text, settings };
  try {
    return { text, settings: withOptions(settings, readOptions(options.trim())), header: before ? 2 : 1 };
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.reason, { file, line: before ? 2 : 1 }) : error;
  }
}
