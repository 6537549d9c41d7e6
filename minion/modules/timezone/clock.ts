// The time zone and the hardware clock's mode are files. A running systemd is asked to change them, so that it knows.
import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { kind } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { which } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";
import { readLines, writeLines } from "../file/lines.ts";
import { replaceWithLink, statOf } from "../file/paths.ts";
import { isBootedWithSystemd } from "../service/manager.ts";

const [ZONES, LOCALTIME, NAME_FILE, ADJTIME] = [
  "/usr/share/zoneinfo",
  "/etc/localtime",
  "/etc/timezone",
  "/etc/adjtime",
];

export const zoneName = kind("a time zone such as Europe/Paris", (value) =>
  /^\w[\w+-]*(\/[\w+-]+)*$/.test(str(value)) ? str(value) : undefined,
)("The zone.");

export const hasZones = (): boolean => statOf(ZONES) !== undefined;

function rulesOf(zone: string): Buffer {
  const rules = statOf(`${ZONES}/${zone}`)?.isFile() ? fs.readFileSync(`${ZONES}/${zone}`) : undefined;
  if (rules?.toString("latin1", 0, 4) === "TZif") return rules;
  throw new UserError(`There is no time zone '${zone}' in ${ZONES}. Check its spelling, and that tzdata is installed.`);
}

/** Two names for the same rules, such as UTC and Etc/UTC, are the same zone. */
export const isZone = (zone: string): boolean => rulesOf(zone).equals(readIfThere(LOCALTIME) ?? Buffer.alloc(0));

export function currentZone(): string {
  const stats = statOf(LOCALTIME, false);
  if (!stats) return "UTC";
  const linked = stats.isSymbolicLink() ? /zoneinfo\/(.+)/.exec(fs.readlinkSync(LOCALTIME))?.[1] : undefined;
  const zone = linked ?? readLines(NAME_FILE)[0]?.trim();
  if (!zone) throw new UserError(`${LOCALTIME} is not a link into ${ZONES}, so the zone's name is not known.`);
  return zone;
}

/** False where there is no systemd to ask, or no bus to ask it on. */
const askSystemd = async ({ exec }: Context, ...words: string[]): Promise<boolean> =>
  isBootedWithSystemd() && which("timedatectl") !== undefined && (await exec(["timedatectl", ...words])).status === 0;

export async function setZone(context: Context, zone: string): Promise<void> {
  rulesOf(zone);
  if (!(await askSystemd(context, "set-timezone", zone))) replaceWithLink(LOCALTIME, `${ZONES}/${zone}`);
  if (statOf(NAME_FILE)) writeLines(NAME_FILE, [zone]);
}

export const clockMode = (): "UTC" | "localtime" => (readLines(ADJTIME)[2]?.trim() === "LOCAL" ? "localtime" : "UTC");

export async function setClockMode(context: Context, mode: "UTC" | "localtime"): Promise<void> {
  if (mode === clockMode() || (await askSystemd(context, "set-local-rtc", String(mode !== "UTC")))) return;
  const [drift = "0.0 0 0.0", calibrated = "0"] = readLines(ADJTIME);
  writeLines(ADJTIME, [drift, calibrated, mode === "UTC" ? "UTC" : "LOCAL"], { mode: 0o644 });
}
