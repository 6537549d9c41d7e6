// What a file carries beside its permissions: `chattr` attributes and an SELinux context.
import type { Context } from "../../../shared/functions/context.ts";
import type { Data } from "../../../shared/values/value.ts";

export interface Labels {
  readonly attrs?: string;
  readonly selinux?: ReadonlyMap<string, string>;
}

/** In the order of a context's fields. */
export const SELINUX_PARTS = ["seuser", "serole", "setype", "serange"] as const;

/** The attributes that `chattr` can both set and clear. */
const SETTABLE = "aAcCdDFijmPsStTux";

interface Difference {
  readonly old: string;
  readonly new: string;
  readonly command: string[];
}

async function attributes(file: string, wanted: string, { exec }: Context): Promise<Difference | undefined> {
  const { stdout } = await exec(["lsattr", "-d", "--", file], { check: true });
  const old = (stdout.split(" ")[0] ?? "").replaceAll("-", "");
  const added = [...wanted].filter((one) => !old.includes(one)).map((one) => `+${one}`);
  const removed = [...old].filter((one) => SETTABLE.includes(one) && !wanted.includes(one)).map((one) => `-${one}`);
  return added.length + removed.length
    ? { old, new: wanted, command: ["chattr", ...added, ...removed, file] }
    : undefined;
}

async function selinux(
  file: string,
  wanted: ReadonlyMap<string, string>,
  { exec }: Context,
): Promise<Difference | undefined> {
  const old = (await exec(["stat", "-L", "-c", "%C", "--", file], { check: true })).stdout.trim();
  const [user, role, type, ...range] = old.split(":");
  const parts = [user, role, type, range.join(":")].map((part, i) => wanted.get(SELINUX_PARTS[i] ?? "") ?? part);
  const label = parts.filter(Boolean).join(":");
  return label === old ? undefined : { old, new: label, command: ["chcon", "--", label, file] };
}

/** How an existing file's labels differ from `wanted`. With `mend` it sets them too. */
export async function labelDrift(
  file: string,
  wanted: Labels,
  context: Context,
  mend = false,
): Promise<Record<string, Data>> {
  const drift: Record<string, Data> = {};
  // SELinux comes first: an immutable file takes no new context.
  const found = {
    selinux: wanted.selinux && (await selinux(file, wanted.selinux, context)),
    attrs: wanted.attrs === undefined ? undefined : await attributes(file, wanted.attrs, context),
  };
  for (const [name, difference] of Object.entries(found)) {
    if (!difference) continue;
    if (mend) await context.exec(difference.command, { check: true });
    drift[name] = { old: difference.old, new: difference.new };
  }
  return drift;
}
