// `file.keyvalue`, whose diff is a list of the lines that go and come.
import { UserError } from "../../../../shared/errors.ts";
import {
  anyValue,
  type Bound,
  dict,
  flag,
  integer,
  optional,
  secret,
  text,
  unsupported,
} from "../../../../shared/functions/args.ts";
import { splitKeepingEnds } from "../../../../shared/values/diff.ts";
import { str } from "../../../../shared/values/repr.ts";
import { typeName, type Value } from "../../../../shared/values/value.ts";
import { ended, stripStart } from "../text-file.ts";
import { ignore_if_missing, show_changes } from "./plan.ts";

export const keyValueArguments = {
  key: optional(text("The key.")),
  value: optional(secret(anyValue("Its value.")), null),
  key_values: optional(secret(dict("Several keys with their values."))),
  separator: optional(text("All that stands between a key and its value, blanks included."), "="),
  append_if_not_found: optional(flag("Add a missing key at the end."), false),
  prepend_if_not_found: optional(flag("Add it at the start."), false),
  search_only: unsupported("use test=True."),
  show_changes,
  ignore_if_missing,
  count: optional(integer("Keep this many lines of a key, and remove the rest. -1 keeps all."), 1),
  uncomment: optional(text("A line that starts with these characters is taken too, and loses them.")),
  key_ignore_case: optional(flag("Keys are the same in any case."), false),
  value_ignore_case: optional(flag("Values are the same in any case."), false),
};

type Wanted = Bound<typeof keyValueArguments>;

interface Setting {
  readonly key: string;
  readonly value: Value;
  /** How many of its lines were kept so far. */
  kept: number;
}

const folded = (word: string, ignoreCase: boolean): string => (ignoreCase ? word.toLowerCase() : word);

function settingsOf({ key, value, key_values, key_ignore_case }: Wanted): Map<string, Setting> {
  const isSingle = key !== undefined && value !== null;
  if (isSingle === Boolean(key_values?.size)) throw new UserError("Give either key and value, or key_values.");
  const pairs: [Value, Value][] = isSingle ? [[key, value]] : [...(key_values ?? [])];
  return new Map(pairs.map(([one, value]) => [folded(str(one), key_ignore_case), { key: str(one), value, kept: 0 }]));
}

/** What stands in a line's place, if it is to change, and the value that it then has. */
function revise(
  line: string,
  settings: Map<string, Setting>,
  wanted: Wanted,
): { line: string; value: Value } | undefined {
  const { separator, count } = wanted;
  const plain = wanted.uncomment === undefined ? line.trimStart() : stripStart(line, wanted.uncomment);
  const at = plain.indexOf(separator);
  const key = plain.slice(0, at);
  const setting = at < 0 ? undefined : settings.get(folded(key, wanted.key_ignore_case));
  if (!setting) return undefined;
  const [{ value }, hasRoom] = [setting, setting.kept < count];
  if (plain !== line && !hasRoom) return undefined;
  if (!hasRoom && count >= 0) return { line: "", value };
  setting.kept++;
  const [has, needs] = [plain.slice(at + separator.length), str(value)].map((one) =>
    folded(one.trim(), wanted.value_ignore_case),
  );
  return plain === line && has === needs ? undefined : { line: `${key}${separator}${str(value)}\n`, value };
}

export function withKeyValues(old: string, wanted: Wanted): { text: string; diff: string } {
  const settings = settingsOf(wanted);
  let [made, diff] = ["", ""];
  for (const line of splitKeepingEnds(old)) {
    const revised = revise(line, settings, wanted);
    made += revised?.line ?? line;
    if (revised) diff += `- ${ended(line)}`;
    if (!revised?.line) continue;
    diff +=
      typeof revised.value === "string"
        ? `+ ${revised.line}`
        : `+ ${revised.line.trimEnd()} (from ${typeName(revised.value)} type)\n`;
  }
  const missing = [...settings.values()].flatMap(({ key, value, kept }) =>
    kept || !wanted.count ? [] : `${key}${wanted.separator}${str(value)}\n`,
  );
  const listed = (): string => missing.map((line) => `+ ${line}`).join("");
  if (missing.length && wanted.append_if_not_found)
    return { text: ended(made) + missing.join(""), diff: `${diff}- <EOF>\n${listed()}+ <EOF>\n` };
  if (missing.length && wanted.prepend_if_not_found)
    return { text: missing.reverse().join("") + made, diff: `  <SOF>\n${listed()}${diff}` };
  return { text: made, diff };
}
