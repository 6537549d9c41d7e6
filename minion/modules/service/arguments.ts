import { type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import { type ServiceManager, serviceName } from "./manager.ts";
import { Systemd } from "./systemd.ts";

export const NOTES =
  "Tested with real init scripts and `update-rc.d`, and with the real `systemctl` for what it does to files. " +
  "A running systemd and OpenRC are tested against their documented output only, and `chkconfig` is not tested.";

export const name = serviceName("The service. For systemd, any unit, such as `fstrim.timer`.");
export const sig = optional(
  text("Where there is no systemd: a regular expression for its process's command line, used in place of `status`."),
);
export const no_block = optional(flag("With systemd, do not wait for it to finish."), false);
export const runtime = optional(flag("The mask that lasts only until the next boot."), false);

export const unmasking = {
  unmask: optional(flag("With systemd, remove its mask first."), false),
  unmask_runtime: optional(flag("The same, for a mask that lasts until the next boot."), false),
};

/** The removals of masks that these arguments ask for, and that are needed. */
export function unmaskings(
  manager: ServiceManager,
  args: Partial<Bound<typeof unmasking>> & { name: string },
): (() => Promise<void>)[] {
  if (!(manager instanceof Systemd)) return [];
  const kinds = [...(args.unmask ? [false] : []), ...(args.unmask_runtime ? [true] : [])];
  return kinds
    .filter((isRuntime) => manager.isMasked(args.name, isRuntime))
    .map((isRuntime) => () => manager.setMasked(args.name, false, isRuntime));
}
