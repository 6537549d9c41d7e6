import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { exec } from "../../shared/host/exec.ts";
import { type Package, stage } from "./contents.ts";
import { afterInstall, afterUpgrade, beforeRemoval, purge, RELOAD } from "./scripts.ts";

const ARCHITECTURES: Record<string, string> = { x64: "amd64", arm: "armhf", ppc64: "ppc64el" };

const scripts = (role: string): Record<string, string> => ({
  postinst: `[ "$1" = configure ] || exit 0\n${RELOAD}\nif [ -z "$2" ]; then\n  ${afterInstall(role)}\nelse\n  ${afterUpgrade(role)}\nfi`,
  prerm: `if [ "$1" = remove ]; then\n  ${beforeRemoval(role)}\nfi`,
  postrm: `if [ "$1" = purge ]; then\n  ${purge(role)}\nfi\n${RELOAD}`,
});

const lines = (all: readonly string[]): string => all.map((line) => `${line}\n`).join("");

/** Builds in the empty folder `work`, and gives the file. */
export async function buildDeb(one: Package, version: string, work: string): Promise<string> {
  const { name, role, summary, conflicts, files } = one;
  const root = path.join(work, "root");
  stage(files, root);
  const plain = Object.keys(files).filter((file) => fs.lstatSync(root + file).isFile());
  const architecture = role ? (ARCHITECTURES[process.arch] ?? process.arch) : "all";
  const fields = {
    Package: name,
    Version: `${version}-1`,
    Architecture: architecture,
    Maintainer: "The Saltern project",
    "Installed-Size": plain.reduce((sum, file) => sum + Math.ceil(fs.statSync(root + file).size / 1024), 0),
    Depends: role ? "libc6 (>= 2.28), libstdc++6" : "saltern-minion | saltern-master",
    Conflicts: conflicts.join(", "),
    Section: "admin",
    Priority: "optional",
    Description: summary,
  };
  const md5 = (file: string): string =>
    createHash("md5")
      .update(fs.readFileSync(root + file))
      .digest("hex");
  const isConfiguration = (file: string): boolean => file.startsWith("/etc/");
  const control = {
    "DEBIAN/control": lines(Object.entries(fields).flatMap(([field, value]) => (value ? `${field}: ${value}` : []))),
    "DEBIAN/md5sums": lines(
      plain.filter((file) => !isConfiguration(file)).map((file) => `${md5(file)}  ${file.slice(1)}`),
    ),
    ...(role ? { "DEBIAN/conffiles": lines(plain.filter(isConfiguration)) } : {}),
  };
  stage(control, root);
  for (const [script, text] of Object.entries(role ? scripts(role) : { postinst: RELOAD, postrm: RELOAD })) {
    fs.writeFileSync(`${root}/DEBIAN/${script}`, `#!/bin/sh\nset -e\n${text}\n`);
    fs.chmodSync(`${root}/DEBIAN/${script}`, 0o755);
  }
  const file = path.join(work, `${name}_${fields.Version}_${architecture}.deb`);
  // Debian before 12 cannot read zstd, and xz would take minutes.
  await exec(["dpkg-deb", "--root-owner-group", "-Zgzip", "-z1", "--build", root, file], { check: true });
  return file;
}
