// SELinux's mode, booleans and modules.
import { UserError } from "../../../shared/errors.ts";
import { kind } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { rowsOf, runTool, toolOutput } from "../../../shared/functions/tool.ts";
import { str } from "../../../shared/values/repr.ts";
import { textOf } from "../../grains/system.ts";
import { readLines, writeLines } from "../file/lines.ts";

export const notes = "Tested against stand-ins that print what SELinux's tools are documented to, never on SELinux.";

const CONFIG = "/etc/selinux/config";
const MODE_LINE = /^\s*SELINUX\s*=\s*"?(\w*)/;

export type Mode = "Enforcing" | "Permissive" | "Disabled";

function modeFrom(word: string): Mode | undefined {
  if (/^(e.*|1|on|true)$/i.test(word)) return "Enforcing";
  if (/^(p.*|0|off|false)$/i.test(word)) return "Permissive";
  return /^d/i.test(word) ? "Disabled" : undefined;
}

export const anyMode = kind("enforcing, permissive or disabled", (value) => modeFrom(str(value)));

export const onOrOff = kind("on or off", (value) => {
  if (/^(1|on|yes|true|enabled)$/i.test(str(value))) return "on";
  return /^(0|off|no|false|disabled)$/i.test(str(value)) ? "off" : undefined;
});

export const modeInForce = (): Mode => modeFrom(textOf("/sys/fs/selinux/enforce")) ?? "Disabled";

export const modeAtBoot = (): Mode | undefined =>
  modeFrom(readLines(CONFIG).flatMap((line) => MODE_LINE.exec(line)?.[1] ?? [])[0] ?? "");

/** Only a boot turns SELinux on or off; until then, the nearest to Disabled is Permissive. */
export async function setMode(context: Context, mode: Mode): Promise<void> {
  const lines = readLines(CONFIG);
  if (!lines.length) throw new UserError(`${CONFIG} is missing or empty. Is an SELinux policy installed?`);
  if (modeInForce() !== "Disabled") await toolOutput(context, ["setenforce", mode === "Enforcing" ? "1" : "0"]);
  const line = `SELINUX=${mode.toLowerCase()}`;
  const isListed = lines.some((one) => MODE_LINE.test(one));
  writeLines(CONFIG, isListed ? lines.map((one) => (MODE_LINE.test(one) ? line : one)) : [...lines, line]);
}

export type Switch = { State?: string; Default?: string; Description?: string };

export async function booleans(context: Context): Promise<Map<string, Switch>> {
  const listing = await toolOutput(context, ["semanage", "boolean", "-l"]);
  const rows = [...listing.matchAll(/^(\S+) +\((\w+) *, *(\w+)\) *(.*)$/gm)];
  return new Map(rows.map(([, name = "", State, Default, Description]) => [name, { State, Default, Description }]));
}

export async function setBooleans(
  context: Context,
  values: ReadonlyMap<string, string>,
  persist: boolean,
): Promise<true> {
  await toolOutput(context, ["setsebool", ...(persist ? ["-P"] : []), ...[...values].map((pair) => pair.join("="))]);
  return true;
}

export type PolicyModule = { Enabled: boolean; Version: string | null };

/** Since 2.4, semodule lists priorities, and no versions. */
export async function policyModules(context: Context): Promise<Map<string, PolicyModule>> {
  const full = await runTool(context, ["semodule", "-lfull"]);
  const rows = rowsOf(full.status === 0 ? full.stdout : await toolOutput(context, ["semodule", "-l"]));
  return new Map(
    rows.map((row) => {
      const [name = "", Version = null] = /^\d+$/.test(row[0] ?? "") ? [row[1]] : row;
      return [name, { Enabled: row.at(-1)?.toLowerCase() !== "disabled", Version }];
    }),
  );
}

export async function semodule(context: Context, option: "-i" | "-r" | "-e" | "-d", subject: string): Promise<true> {
  await toolOutput(context, ["semodule", option, subject]);
  return true;
}
