// What events and listings may show of a job.

import { str } from "../values/repr.ts";
import { type Dict, isDict, isList, type Value } from "../values/value.ts";
import type { Signature } from "./bind.ts";
import type { Call } from "./fleet.ts";

export const MASK = "********";

const SECRET_NAME = /^pillar(_override)?$|pass(word|wd|phrase)|(^|_)(pass|secret|token|api_?key|private_key)(_key)?$/i;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** Functions whose very answer is a secret. */
const SECRET_ANSWER =
  /^((runner|wheel)\.)?(pillar\.|config\.|nacl\.|sdb\.|schedule\.(list|is_enabled|job_status)|shadow\.(info|gen)|ssh\.(host|user)_keys|key\.gen|x509\.(create_private_key|get_pem_entr)|cache\.pillar$|jobs\.(lookup|list_job$|print|last_run))/;

/** Functions that give the answer of another, which one of their arguments names. */
const CARRIER = /^(runner\.(salt\.(cmd|execute)|survey\.\w+)|saltutil\.(runner|wheel|cmd)|publish\.\w+)$/;

/** A mapping keeps its keys, which tell one run from another. */
const hide = (value: Value): Value => (isDict(value) ? new Map([...value.keys()].map((key) => [key, MASK])) : MASK);

/** Masks by name at any depth, for one function's arguments often carry another's. */
function maskWithin(value: Value): Value {
  if (isList(value)) return value.map(maskWithin);
  if (isDict(value)) return maskNamed(value);
  const name = typeof value === "string" ? /^(\w+)=/.exec(value)?.[1] : undefined;
  return name && SECRET_NAME.test(name) ? `${name}=${MASK}` : value;
}

export function maskNamed(named: Dict, isSecret = isSecretName): Dict {
  return new Map([...named].map(([key, value]) => [key, isSecret(str(key)) ? hide(value) : maskWithin(value)]));
}

export function maskCall(call: Call, { args, aliases = {} }: Signature = { args: {} }): Call {
  const isSecret = (name: string): boolean => SECRET_NAME.test(name) || args[aliases[name] ?? name]?.secret === true;
  const names = Object.keys(args).filter((name) => args[name]?.role !== "keywords");
  const rest = names.findIndex((name) => args[name]?.role === "rest");
  const nameAt = (index: number): string => names[rest >= 0 ? Math.min(index, rest) : index] ?? "";
  return {
    function: call.function,
    args: call.args.map((value, index) => (isSecret(nameAt(index)) ? hide(value) : maskWithin(value))),
    kwargs: maskNamed(call.kwargs, isSecret),
  };
}

export function hasSecretAnswer({ function: name, args, kwargs }: Call): boolean {
  const names = CARRIER.test(name) ? [...args, ...kwargs.values()] : [name];
  return names.some((one) => typeof one === "string" && SECRET_ANSWER.test(one));
}

/** Whether a function of any kind could give a secret, where its arguments are not known. */
export const mayGiveSecret = (name: string): boolean =>
  SECRET_ANSWER.test(name) || CARRIER.test(name) || CARRIER.test(`runner.${name}`);

export const maskAnswer = (call: Call, value: Value): Value => (hasSecretAnswer(call) ? MASK : value);

/** Salt's `arg` list: the keyword arguments come last, as one marked mapping. */
export const argumentList = ({ args, kwargs }: Call): Value[] =>
  kwargs.size > 0 ? [...args, new Map([...kwargs, ["__kwarg__", true]])] : [...args];
