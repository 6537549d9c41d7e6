// Reads the calls out of a rendered reaction file, in both of Salt's argument styles.
import { messageOf, type Place, UserError } from "../../shared/errors.ts";
import { anyValue, dict, listOf, number, optional, text, words } from "../../shared/functions/args.ts";
import { bind } from "../../shared/functions/bind.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import type { Rendered } from "../../shared/render/pipeline.ts";
import { didYouMean } from "../../shared/values/nearest.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, type Dict, isDict, numeric, toDict, type Value } from "../../shared/values/value.ts";
import { KINDS, type Kind, type Rendering, type Wanted } from "./reaction.ts";

const LOCAL = {
  args: {
    tgt: anyValue(),
    tgt_type: optional(text(), "glob"),
    delimiter: optional(text()),
    timeout: optional(number()),
    ret: optional(words()),
    ret_config: optional(text()),
    ret_kwargs: optional(dict()),
    metadata: optional(anyValue()),
  },
  aliases: { expr_form: "tgt_type" },
};

const LOCAL_FIELDS = [...Object.keys(LOCAL.args), ...Object.keys(LOCAL.aliases)];
const OLD_STYLE = { args: { arg: optional(listOf(anyValue()), []), kwarg: optional(dict(), new Map()) } };

/** One `KIND.MODULE.FUNCTION` of a file. Reading takes fields out, so those that are left were not understood. */
interface Declared {
  readonly id: string;
  readonly kind: Kind;
  readonly name: string;
  readonly fields: Dict;
}

function take(fields: Dict, names: readonly string[]): Dict {
  const taken = new Map([...fields].filter(([key]) => names.includes(str(key))));
  for (const key of taken.keys()) fields.delete(key);
  return taken;
}

const merged = (parts: readonly Value[]): Dict => new Map(parts.filter(isDict).flatMap((part) => [...part]));

function declared(id: string, key: string, body: Value): Declared {
  const parts = asList(body);
  const [first = "", ...rest] = [key, ...parts.filter((part) => !isDict(part)).map(str)].join(".").split(".");
  const kind = KINDS.find((one) => one === (first === "cmd" ? "local" : first));
  if (!kind) throw new UserError(`'${key}' must start with one of ${KINDS.join(", ")}.${didYouMean(first, KINDS)}`);
  if (rest.length !== 2) {
    throw new UserError(`'${key}' must read ${kind}.MODULE.FUNCTION, with a list of '- NAME: VALUE' below it.`);
  }
  return { id, kind, name: rest.join("."), fields: merged(parts) };
}

function fromArgs({ kind, name }: Declared, written: Value): Call {
  const items = asList(written);
  if (items.every(isDict)) return { function: name, args: [], kwargs: merged(items) };
  if (kind === "caller") return { function: name, args: items, kwargs: new Map() };
  throw new UserError("Each item of 'args' must read '- NAME: VALUE'. Positional arguments go under 'arg'.");
}

function callOf(one: Declared): Call {
  const { kind, name, fields } = one;
  const args = take(fields, ["args"]).get("args");
  if (args !== undefined) return fromArgs(one, args);
  const { arg, kwarg } = bind(name, OLD_STYLE, [], take(fields, ["arg", "kwarg"]));
  const beside = kind === "runner" || kind === "wheel" ? take(fields, [...fields.keys()].map(str)) : [];
  return { function: name, args: arg, kwargs: new Map([...beside, ...kwarg]) };
}

function wantedOf(one: Declared): Wanted {
  const { id, kind, name, fields } = one;
  if (kind !== "local") return { id, kind, call: callOf(one) };
  const { tgt, tgt_type, delimiter, timeout, ret, ...more } = bind(name, LOCAL, [], take(fields, LOCAL_FIELDS));
  const [target, extra] = [{ expression: tgt, type: tgt_type, delimiter }, toDict({ ret: ret?.join(","), ...more })];
  return { id, kind, call: callOf(one), target, timeoutSeconds: timeout, extra };
}

/** Calls with no `order` come after the numbered ones and before `last`, as they are written. */
function rankOf(order: Value | undefined): number {
  if (order === "first" || order === "last") return order === "first" ? -Number.MAX_VALUE : Number.MAX_VALUE;
  const given = Number(numeric(order) ?? 2 ** 40);
  return given < 0 ? 2 ** 41 + given : given;
}

function declaredUnder(id: string, body: Value): Declared[] {
  if (typeof body !== "string" && !isDict(body)) throw new UserError("It must hold a call, such as local.state.apply.");
  const calls: [Value, Value][] = isDict(body) ? [...body] : [[body, null]];
  return calls.flatMap(([key, below]) => {
    const one = declared(id, str(key), below);
    const names = take(one.fields, ["names"]).get("names");
    return names ? asList(names).map((name) => ({ ...one, fields: new Map(one.fields).set("name", name) })) : one;
  });
}

/** A file with any mistake gives no call, for its calls may depend on each other. */
export function compileReaction({ data, places }: Rendered, file: string): Rendering {
  const [ranked, errors, warnings] = [[] as [number, Wanted][], [] as string[], [] as string[]];
  if (!isDict(data)) return { wanted: [], errors: [`${file}: It must be a mapping from IDs to calls.`], warnings };
  for (const [key, body] of data) {
    const place: Place = places.of(data, key) ?? { file };
    const about = (reason: string): string => new UserError(`'${str(key)}': ${reason}`, place).message;
    try {
      for (const one of declaredUnder(str(key), body)) {
        ranked.push([rankOf(take(one.fields, ["order"]).get("order")), wantedOf(one)]);
        for (const name of one.fields.keys()) warnings.push(about(`'${str(name)}' has no effect in this place.`));
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      errors.push(about(messageOf(error)));
    }
  }
  const wanted = ranked.sort(([a], [b]) => Number(a > b) - Number(a < b)).map(([, one]) => one);
  return { wanted: errors.length ? [] : wanted, errors, warnings };
}
