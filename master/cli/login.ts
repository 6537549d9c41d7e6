// `-a`, `--username` and `--password`.
import { ExitError, type Flags, USAGE } from "../../shared/cli/command.ts";
import type { Credentials } from "../access/access.ts";
import type { Control } from "../control/method.ts";
import type { takesLogins } from "./cli.control.ts";
import { operator } from "./daemon.ts";
import type { LOGIN_FLAGS } from "./flags.ts";

export async function readLogin({
  auth,
  username,
  password,
}: Flags<typeof LOGIN_FLAGS>): Promise<Credentials | undefined> {
  if (auth === undefined) {
    if ((username ?? password) === undefined) return undefined;
    throw new ExitError("--username and --password need a back end, as in: -a pam", USAGE);
  }
  return {
    eauth: auth,
    username: username ?? process.env.SUDO_USER ?? operator(),
    password: password ?? (await (await import("./prompt.ts")).askPassword("-a")),
  };
}

/** A daemon that knows no logins would do the command with all rights. */
export async function checkTakesLogin(daemon: Control, login: Credentials | undefined): Promise<void> {
  if (login) await daemon.call<typeof takesLogins>("cli.takesLogins", {});
}
