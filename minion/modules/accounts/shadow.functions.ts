import { flag, oneOf, optional, secret, text } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { userName as name, root } from "./arguments.ts";
import { changing, reading } from "./define.ts";
import { AGEING, hashPassword, setHash, setLocked } from "./passwords.ts";

const NOBODY = { name: "", passwd: "", lstchg: "", min: "", max: "", warn: "", inact: "", expire: "" };

export const info = reading(
  "A user's hash and its ageing. Each field is empty if there is no such user.",
  { name, root },
  async (accounts, args) => (await accounts.shadow(args.name)) ?? NOBODY,
);

export const list_users = reading("List the users in the shadow file.", { root }, async (accounts) =>
  (await accounts.names("shadow")).sort(),
);

export const default_hash = reading("What a user who was never given a password has for a hash.", {}, async () => "!");

export const gen_password = defineFunction({
  summary: "Hash a password for the shadow file.",
  notes: "It uses the program `openssl`.",
  effect: "reads",
  args: {
    password: secret(text("The password.")),
    crypt_salt: optional(text("Default: a random one.")),
    algorithm: optional(oneOf(["sha512", "sha256", "md5"], "The method."), "sha512"),
  },
  run: (args, context) => hashPassword(context, args.password, args.crypt_salt, args.algorithm),
});

export const set_password = changing(
  "Set a user's hash.",
  {
    name,
    password: secret(text("The hash.")),
    use_usermod: optional(flag("Either way it is set by `chpasswd`, where other users cannot see it."), false),
    root,
  },
  (accounts, args) => setHash(accounts, args.name, args.password),
);

export const del_password = changing("Let a user have no password.", { name, root }, (accounts, args) =>
  setHash(accounts, args.name, ""),
);
export const lock_password = changing("Lock a user's password.", { name, root }, (accounts, args) =>
  setLocked(accounts, args.name, true),
);
export const unlock_password = changing("Unlock a user's password.", { name, root }, (accounts, args) =>
  setLocked(accounts, args.name, false),
);

function ageing(which: (typeof AGEING)[number]["argument"], summary: string): FunctionDefinition {
  const option = AGEING.find(({ argument }) => argument === which)?.flag ?? "";
  const value = text(option === "-d" || option === "-E" ? "Days since 1970, or a date as YYYY-MM-DD." : "The days.");
  return changing(summary, { name, [which]: value, root }, (accounts, args) =>
    accounts.run(["chage", option, String(args[which]), args.name]),
  );
}

export const set_date = ageing("date", "Set when a user's password was last changed.");
export const set_expire = ageing("expire", "Set when a user's account expires. -1 is never.");
export const set_mindays = ageing("mindays", "Set the fewest days between changes of a user's password.");
export const set_maxdays = ageing("maxdays", "Set the most days between changes of a user's password.");
export const set_inactdays = ageing("inactdays", "Set how long after a user's password expires the account is closed.");
export const set_warndays = ageing("warndays", "Set how long before a user's password expires they are warned.");
