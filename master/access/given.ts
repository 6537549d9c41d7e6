import { keywords } from "../../shared/functions/args.ts";
import { assign, type Signature } from "../../shared/functions/bind.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { withKeywords } from "../../shared/functions/keywords.ts";
import { asList, isDict, type Value } from "../../shared/values/value.ts";

/** A call's arguments as its function will get them. */
export interface Given {
  at(index: number): Value | undefined;
  named(name: string): Value | undefined;
}

/**
 * With the function's signature, a limit on an argument holds whether it is given by place, by name or by an older
 * name, and applies to the value that wins if there are two.
 */
export function givenIn({ args, kwargs }: Call, signature: Signature | undefined): Given {
  if (!signature) return { at: (index) => args[index], named: (name) => kwargs.get(name) };
  const values = assign(signature, args, kwargs);
  const entries = Object.entries(signature.args);
  const withRole = (wanted: string): number => entries.findIndex(([, { role }]) => role === wanted);
  const [rest, open] = [withRole("rest"), withRole("keywords")];
  const valueAt = (index: number): Value | undefined => values.get(entries[index]?.[0] ?? "");
  return {
    at(index) {
      if (rest >= 0 && index >= rest) return asList(valueAt(rest))[index - rest];
      return index === open ? undefined : valueAt(index);
    },
    named(written) {
      const name = Object.entries(signature.aliases ?? {}).find(([older]) => older === written)?.[1] ?? written;
      const index = entries.findIndex(([one]) => one === name);
      if (index >= 0 && index !== rest && index !== open) return valueAt(index);
      const others = valueAt(open);
      return isDict(others) ? others.get(written) : undefined;
    },
  };
}

const TAKES_ANY: Signature = { args: { any: keywords("") } };
const NOTHING: Given = { at: () => undefined, named: () => undefined };

/**
 * A minion looks for keyword arguments among the positional ones. Which it finds for a custom function is not known
 * here, so a call that has any meets no limit.
 */
export function givenOnMinion(call: Call, signature: Signature | undefined): Given {
  const read = withKeywords(call, signature ?? TAKES_ANY);
  return signature || read.args.length === call.args.length ? givenIn(read, signature) : NOTHING;
}
