// Makes the .deb and .rpm packages of the single files in dist/package, and the checksums of all.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { version } from "../../package.json";
import { which } from "../../shared/host/exec.ts";
import { type Package, packages } from "./contents.ts";
import { buildDeb } from "./deb.ts";
import { buildRpm } from "./rpm.ts";

const FORMATS = [
  { format: "deb", tool: "dpkg-deb", build: buildDeb },
  { format: "rpm", tool: "rpmbuild", build: buildRpm },
] as const;

async function buildInto(folder: string, one: Package, build: typeof buildDeb): Promise<void> {
  const work = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-package-"));
  try {
    // Both formats sort 1.0~rc.1 before 1.0.
    const made = await build(one, version.replaceAll("-", "~"), work);
    const file = path.join(folder, path.basename(made));
    fs.copyFileSync(made, file);
    console.log(file);
  } finally {
    fs.rmSync(work, { recursive: true, force: true });
  }
}

export async function main([folder = ""]: string[]): Promise<void> {
  await Promise.all(
    FORMATS.map(async ({ format, tool, build }) => {
      if (!which(tool)) return console.error(`No .${format} packages were made: ${tool} is not installed.`);
      await Promise.all(packages(format, folder).map((one) => buildInto(folder, one, build)));
    }),
  );
  const sum = (name: string): string =>
    createHash("sha256")
      .update(fs.readFileSync(`${folder}/${name}`))
      .digest("hex");
  const lines = fs.readdirSync(folder).map((name) => `${sum(name)}  ${name}\n`);
  fs.writeFileSync(`${folder}/SHA256SUMS`, lines.join(""));
}
