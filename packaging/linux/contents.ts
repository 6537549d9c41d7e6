// What each package holds, whatever its format.
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { program as master } from "../../master/cli/commands.ts";
import { program as minion } from "../../minion/cli/commands.ts";
import { minionUnit } from "../../minion/install/unit.ts";
import type { Program } from "../../shared/cli/command.ts";
import { PACKAGED_MINION } from "../../shared/host/executable.ts";
import { bashCompletion, flagMenu, type Menu, programMenus, zshCompletion } from "./completion.ts";
import { programManual, saltNameManual } from "./manual.ts";

export type Format = "deb" | "rpm";

/** A text or bytes, a program to copy, or a symbolic link. All that is below /etc is configuration. */
export type Content = string | Buffer | { readonly program: string } | { readonly link: string };

export interface Package {
  readonly name: string;
  readonly summary: string;
  /** The daemon that it holds. The package of Salt's names has none. */
  readonly role?: Program["role"];
  readonly conflicts: readonly string[];
  readonly files: Readonly<Record<string, Content>>;
}

const UNITS = "/usr/lib/systemd/system";

const MASTER_UNIT = `[Unit]
Description=Saltern master
After=network.target

[Service]
Type=notify
NotifyAccess=all
ExecStart=/usr/bin/master serve
ExecReload=/bin/sh -c 'kill -HUP $MAINPID'
# The daemon ends its workers itself.
KillMode=mixed
OOMPolicy=continue
# Each minion holds a connection.
LimitNOFILE=1048576
Restart=on-failure
RestartSec=5

[Install]
WantedBy=multi-user.target
`;

const PROXY_SERVICES = { minion: "saltern-proxy", master: "saltern-cloud-proxy" };

const proxyUnit = (role: Program["role"]): string =>
  minionUnit(`/usr/bin/${role} proxy --proxyid=%i`).replace("Saltern minion", "Saltern proxy minion %i");

const SAMPLES = {
  minion:
    "#master: salt.example.com\n#master_port: 4506\n#master_finger: 'what `master keys finger master.pub` shows'\n",
  master: "# While Salt's master holds 4506 on this host, take another port.\n#ret_port: 4507\n",
};

const configuration = (
  role: Program["role"],
): string => `# Salt does not read this folder. Saltern reads it last, over /etc/salt/${role} and ${role}.d.
# An upgrade keeps your changes.

${SAMPLES[role]}`;

const rotation = (role: string): string => `/var/log/saltern/${role}.log {
    weekly
    rotate 8
    compress
    missingok
    notifempty
    # A daemon that was started with -d keeps the file open.
    copytruncate
}
`;

const help = (format: Format, name: string, manual: string, menus: Menu[]): Package["files"] => ({
  [`/usr/share/man/man1/${name}.1.gz`]: gzipSync(manual),
  [`/usr/share/bash-completion/completions/${name}`]: bashCompletion(name, menus),
  [`/usr/share/zsh/${format === "deb" ? "vendor-completions" : "site-functions"}/_${name}`]: zshCompletion(name, menus),
});

/** Ours, and that of the Node inside the programs. */
function licences(name: string): Package["files"] {
  const places = ["../LICENSE", "../share/doc/nodejs/LICENSE", "../share/doc/node/LICENSE"];
  const nodes = places.map((place) => path.join(path.dirname(process.execPath), place)).find(fs.existsSync);
  return {
    [`/usr/share/doc/${name}/copyright`]: fs.readFileSync("LICENSE"),
    ...(nodes ? { [`/usr/share/doc/${name}/LICENSE.node.gz`]: gzipSync(fs.readFileSync(nodes)) } : {}),
  };
}

function daemonPackage(format: Format, program: Program, folder: string): Package {
  const { role } = program;
  const name = `saltern-${role}`;
  const files = {
    [`/usr/bin/${role}`]: { program: `${folder}/${role}` },
    ...(role === "master" ? { [PACKAGED_MINION]: { program: `${folder}/minion` } } : {}),
    [`${UNITS}/${name}.service`]: role === "master" ? MASTER_UNIT : minionUnit(),
    [`${UNITS}/${PROXY_SERVICES[role]}@.service`]: proxyUnit(role),
    [`/etc/salt/saltern.d/00-${role}.conf`]: configuration(role),
    [`/etc/logrotate.d/${name}`]: rotation(role),
    ...help(format, role, programManual(program), programMenus(program)),
    ...licences(name),
  };
  return { name, summary: program.summary, role, conflicts: [], files };
}

function namesPackage(format: Format): Package {
  const name = "saltern-salt-names";
  const files: Record<string, Content> = { [`/usr/share/doc/${name}/copyright`]: fs.readFileSync("LICENSE") };
  files[`${UNITS}/salt-proxy@.service`] = { link: `${PROXY_SERVICES.minion}@.service` };
  for (const program of [master, minion]) {
    files[`${UNITS}/salt-${program.role}.service`] = { link: `saltern-${program.role}.service` };
    for (const command of program.commands) {
      const { saltName } = command;
      if (!saltName) continue;
      files[`/usr/bin/${saltName}`] = { link: program.role };
      Object.assign(files, help(format, saltName, saltNameManual(saltName, command, program), [flagMenu("", command)]));
    }
  }
  // Each of Salt's packages needs this one.
  const conflicts = [format === "deb" ? "salt-common" : "salt"];
  return { name, summary: "Salt's command and service names for Saltern.", conflicts, files };
}

/** `folder` holds the two single files. */
export const packages = (format: Format, folder: string): Package[] => [
  daemonPackage(format, minion, folder),
  daemonPackage(format, master, folder),
  namesPackage(format),
];

/** Lays the files out below `root`, with modes that do not depend on the umask. */
export function stage(files: Package["files"], root: string): void {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    for (let folder = path.dirname(file); folder.startsWith(root); folder = path.dirname(folder))
      fs.chmodSync(folder, 0o755);
    if (typeof content === "string" || Buffer.isBuffer(content)) {
      fs.writeFileSync(file, content);
      fs.chmodSync(file, 0o644);
    } else if ("link" in content) fs.symlinkSync(content.link, file);
    else fs.copyFileSync(content.program, file);
  }
}
