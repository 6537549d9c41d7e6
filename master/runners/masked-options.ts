import type { Config } from "../../shared/config/config.ts";
import { optionsDict } from "../../shared/config/options-dict.ts";
import { str } from "../../shared/values/repr.ts";
import { isDict, isList, type Value } from "../../shared/values/value.ts";

const MASK = "**********";
const SECRET_NAME =
  /passw|secret|credential|(^|[._-])(pass|passphrase|token|key|apikey|privkey|sk|hook|webhook|identifier)$/i;
const LOGIN_IN_URL = /(?<=:\/\/)[^/@\s]+(?=@)/g;

/** The master's options, without those that are declared secret or are named like a secret, and without logins in URLs. */
export function maskedOptions(config: Config, isShown = (_name: Value) => true): Value {
  const entries = (config.groups ?? []).flatMap(({ table }) => Object.entries(table));
  const declared = new Set(entries.filter(([, arg]) => arg.secret).map(([name]) => name));
  const isSecret = (name: string, value: Value): boolean =>
    value !== null && typeof value !== "boolean" && (declared.has(name) || SECRET_NAME.test(name));
  const mask = (value: Value): Value => {
    if (typeof value === "string") return value.replace(LOGIN_IN_URL, MASK);
    if (isList(value)) return value.map(mask);
    if (!isDict(value)) return value;
    return new Map([...value].map(([key, item]) => [mask(key), isSecret(str(key), item) ? MASK : mask(item)]));
  };
  return mask(new Map([...optionsDict(config)].filter(([name]) => isShown(name))));
}
