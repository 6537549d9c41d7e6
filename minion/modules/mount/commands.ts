import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { toolOutput } from "../../../shared/functions/tool.ts";
import { statOf } from "../file/paths.ts";
import { makeFolder } from "../file/permissions.ts";
import { realPath } from "./active.ts";

export interface Request {
  readonly name: string;
  /** Without one, the rest is taken from fstab. */
  readonly device?: string;
  readonly fstype?: string;
  readonly opts: readonly string[];
  readonly mkmnt?: boolean;
  readonly user?: string;
}

export const isBind = ({ opts }: Request): boolean => opts.includes("bind") || opts.includes("rbind");

export function ensureMountPoint({ name, mkmnt, user }: Request): void {
  if (statOf(name)) return;
  if (!mkmnt) throw new UserError(`The mount point ${name} does not exist. Make it first, or set 'mkmnt: True'.`);
  makeFolder(name, { user });
}

export async function mountNow(context: Context, request: Request): Promise<void> {
  const { name, device, fstype, opts, user } = request;
  ensureMountPoint(request);
  const how = device ? [...(opts.length ? ["-o", opts.join()] : []), ...(fstype ? ["-t", fstype] : []), device] : [];
  await toolOutput(context, ["mount", ...how, name], { user });
}

export const remountNow = (context: Context, request: Request): Promise<void> =>
  mountNow(context, { ...request, opts: ["remount", ...request.opts] });

export async function unmountNow(context: Context, name: string, user?: string): Promise<void> {
  // Asked to unmount the root, the kernel makes it read-only.
  if (realPath(name) === "/") throw new UserError("The root file system cannot be unmounted.");
  await toolOutput(context, ["umount", name], { user });
}
