// HAProxy for the demo: from PATH, or else unpacked from the distribution's package, which needs no root.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { messageOf, UserError } from "../../shared/errors.ts";
import { exec, which } from "../../shared/host/exec.ts";
import { expandGlob } from "../../shared/host/glob.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";

const INSTALLERS = {
  "apt-get": "sudo apt-get update && sudo apt-get install haproxy",
  dnf: "sudo dnf install haproxy",
  yum: "sudo yum install haproxy",
  zypper: "sudo zypper install haproxy",
  apk: "sudo apk add haproxy",
  pacman: "sudo pacman -S haproxy",
};

async function unpackDebs(folder: string, launcher: string): Promise<void> {
  const options = { cwd: folder, check: true, env: { LC_ALL: "C" }, timeoutSeconds: 300 };
  for (const made of ["lists/partial", "root"]) fs.mkdirSync(path.join(folder, made), { recursive: true });
  // Package lists of our own, since the system's may be missing or stale, and only root can renew those.
  const apt = ["apt-get", "-q", "-o", `Dir::State::Lists=${folder}/lists`, "-o", `Dir::Cache=${folder}`];
  await exec([...apt, "update"], options);
  const { stdout } = await exec([...apt, "install", "--simulate", "--no-install-recommends", "haproxy"], options);
  await exec([...apt, "download", ...new Set(["haproxy", ...(stdout.match(/(?<=^Inst )\S+/gm) ?? [])])], options);
  for (const deb of expandGlob(`${folder}/*.deb`)) await exec(["dpkg-deb", "-x", deb, "root"], options);
  const libraries = expandGlob(`${folder}/root/*lib/*-linux-*`).concat(expandGlob(`${folder}/root/usr/lib/*-linux-*`));
  const script = `#!/bin/sh\nLD_LIBRARY_PATH=${shellQuote(libraries.join(":"))} exec ${shellQuote(`${folder}/root/usr/sbin/haproxy`)} "$@"\n`;
  fs.writeFileSync(launcher, script, { mode: 0o755 });
  fs.rmSync(path.join(folder, "lists"), { recursive: true });
  await exec([launcher, "-v"], options);
}

export async function findHaproxy(say: (line: string) => void): Promise<string> {
  const folder = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "saltern", "haproxy");
  const launcher = path.join(folder, "haproxy");
  const found = which("haproxy") ?? which(launcher);
  if (found) return found;
  let why = "";
  if (which("apt-get")) {
    say(`HAProxy is not installed. Unpacking its package into ${folder}.`);
    try {
      await unpackDebs(folder, launcher);
      return launcher;
    } catch (error) {
      fs.rmSync(folder, { recursive: true, force: true });
      why = `\nUnpacking it failed: ${messageOf(error)}`;
    }
  }
  const command = Object.entries(INSTALLERS).find(([program]) => which(program))?.[1];
  throw new UserError(
    `The demo needs HAProxy on PATH. ${command ? `Install it with: ${command}` : "Install it, and try again."}${why}`,
  );
}
