import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { which } from "../../../shared/host/exec.ts";
import { isFolder } from "../file/paths.ts";
import { providerOptions } from "../providers.options.ts";
import { isBootedWithSystemd, type ServiceManager } from "./manager.ts";
import { OpenRc, SystemV } from "./scripts.ts";
import { Systemd } from "./systemd.ts";

/** Each with the names of Salt's modules for it. */
const MANAGERS = [
  { Manager: Systemd, names: ["systemd", "systemd_service"] },
  { Manager: OpenRc, names: ["openrc", "gentoo_service"] },
  { Manager: SystemV, names: ["sysv", "debian_service", "rh_service", "linux_service", "service"] },
];

function detected(context: Context): ServiceManager {
  if (isBootedWithSystemd()) return new Systemd(context);
  if (isFolder("/run/openrc")) return new OpenRc(context);
  // Debian's packages bring init scripts, which work in a container where systemd is only installed.
  if (which("update-rc.d")) return new SystemV(context);
  if (which("rc-service")) return new OpenRc(context);
  return which("systemctl") ? new Systemd(context) : new SystemV(context);
}

/** `root` names another system's files, whose units only systemd can manage from outside. */
export function managerOf(context: Context, root?: string): ServiceManager {
  if (root) return new Systemd(context, root);
  const chosen = providerOptions.read(context.config).providers?.get("service");
  if (!chosen) return detected(context);
  const found = MANAGERS.find(({ names }) => names.includes(chosen));
  if (found) return new found.Manager(context);
  const reason = `The service provider '${chosen}' is not supported. Use systemd, openrc or sysv.`;
  throw new UserError(reason, context.config.places.get("providers"));
}

export function systemdOf(context: Context, root?: string): Systemd {
  const manager = managerOf(context, root);
  if (manager instanceof Systemd) return manager;
  throw new UserError(`This needs systemd, and the services here are managed by ${manager.name}.`);
}
