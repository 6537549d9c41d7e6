// The minion as a service of this machine's init system.
import fs from "node:fs";
import { which } from "../../shared/host/exec.ts";
import { openrcScript, sysvScript } from "./init-scripts.ts";
import { minionUnit, MINION_SERVICE as NAME } from "./unit.ts";

type Argv = readonly string[];

export interface InitSystem {
  readonly name: string;
  /** The file that `minion install` writes, with its mode and text. */
  readonly file: string;
  readonly mode: number;
  text(command: Argv): string;
  /** Makes it read that file anew. */
  readonly reread?: Argv;
  /** Absent where there is no tool that starts a service at boot. */
  readonly enable?: Argv;
  readonly disable?: Argv;
  /** Succeeds if it runs. */
  readonly status: Argv;
  control(action: "start" | "stop" | "restart"): Argv;
}

const SCRIPT = `/etc/init.d/${NAME}`;

/** In a unit's command, `%` and `$` are doubled, and a word is quoted as in C. */
const systemdWord = (word: string): string =>
  (/^[\w/.=:-]+$/.test(word) ? word : JSON.stringify(word)).replace(/[%$]/g, "$&$&");

const systemd: InitSystem = {
  name: "systemd",
  file: `/etc/systemd/system/${NAME}.service`,
  mode: 0o644,
  text: (command) => minionUnit(command.map(systemdWord).join(" ")),
  reread: ["systemctl", "daemon-reload"],
  enable: ["systemctl", "enable", NAME],
  disable: ["systemctl", "disable", NAME],
  status: ["systemctl", "is-active", "--quiet", NAME],
  control: (action) => ["systemctl", action, NAME],
};

const openrc: InitSystem = {
  name: "OpenRC",
  file: SCRIPT,
  mode: 0o755,
  text: openrcScript,
  enable: ["rc-update", "add", NAME, "default"],
  disable: ["rc-update", "del", NAME, "default"],
  status: ["rc-service", NAME, "status"],
  control: (action) => ["rc-service", NAME, action],
};

function sysv(): InitSystem {
  const tools = [
    { enable: ["update-rc.d", NAME, "defaults"], disable: ["update-rc.d", "-f", NAME, "remove"] },
    { enable: ["chkconfig", "--add", NAME], disable: ["chkconfig", "--del", NAME] },
  ];
  return {
    ...{ name: "SysV init", file: SCRIPT, mode: 0o755, text: sysvScript },
    ...tools.find(({ enable: [tool = ""] }) => which(tool)),
    status: [SCRIPT, "status"],
    control: (action) => [SCRIPT, action],
  };
}

/** The unit that a package has brought. */
export const packagedUnit = (): string | undefined =>
  ["/usr/lib", "/lib"].map((folder) => `${folder}/systemd/system/${NAME}.service`).find(fs.existsSync);

/** The one that runs now. With `atBoot`, also one that does not run yet, as in an image that is being built. */
export function findInitSystem(atBoot: boolean): InitSystem {
  if (fs.existsSync("/run/systemd/system")) return systemd;
  if (fs.existsSync("/run/openrc")) return openrc;
  if (!atBoot) return sysv();
  const bootsSystemd = fs.existsSync("/sbin/init") && fs.realpathSync("/sbin/init").endsWith("/systemd");
  if (bootsSystemd) return { ...systemd, reread: undefined };
  return which("openrc-run") ? openrc : sysv();
}
