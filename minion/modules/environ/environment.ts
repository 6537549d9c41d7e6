import { UserError } from "../../../shared/errors.ts";
import { type Arg, flag, kind, optional, readAs, text, unsupported } from "../../../shared/functions/args.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";

/** Text, or False for "empty or unset". */
export const setting = (doc?: string): Arg<string | false> =>
  kind<string | false>("text or False", (value) => (value === false ? false : readAs(text(), value)))(doc);

export const falseUnsets = optional(flag("Make False remove a variable, where otherwise it empties it."), false);
export const permanent = unsupported("it writes to the Windows registry.");

export const settingArgs = {
  false_unsets: falseUnsets,
  clear_all: optional(flag("Treat every variable that is not named as False."), false),
  update_minion: optional(flag("Keep the change for later jobs too, until the minion restarts."), false),
  permanent,
};

/** Name to value; null removes the variable. */
export type Variables = Map<string, string | null>;

export function wantedVariables(
  settings: ReadonlyMap<string, string | false>,
  options: { readonly false_unsets: boolean; readonly clear_all?: boolean },
): Variables {
  const cleared = options.false_unsets ? null : "";
  const wanted: Variables = new Map(options.clear_all ? Object.keys(process.env).map((name) => [name, cleared]) : []);
  for (const [name, value] of settings) {
    if (!/^[^=\0]+$/.test(name) || String(value).includes("\0")) {
      throw new UserError(`'${name}' cannot be set: a variable needs a name without '=', and holds no NUL.`);
    }
    wanted.set(name, value === false ? cleared : value);
  }
  return wanted;
}

export function setVariables(variables: Variables): Variables {
  for (const [name, value] of variables) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
  return variables;
}

/** With `update_minion`, the daemon gives the variables to every later job. */
export async function applyVariables(
  variables: Variables,
  options: { readonly update_minion: boolean },
  context: WritingContext,
): Promise<Variables> {
  if (options.update_minion) await context.fireEvent("environ_setenv", variables, "local");
  return setVariables(variables);
}
