import fs from "node:fs";
import path from "node:path";
import { license } from "../../package.json";
import { exec } from "../../shared/host/exec.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { type Package, stage } from "./contents.ts";
import { afterInstall, afterUpgrade, beforeRemoval, RELOAD } from "./scripts.ts";

/** $1 is how many versions of the package there will be afterwards. */
const scripts = (role?: string): string =>
  role
    ? `%post\n${RELOAD}\nif [ "$1" -eq 1 ]; then\n  ${afterInstall(role)}\nelse\n  ${afterUpgrade(role)}\nfi
%preun\nif [ "$1" -eq 0 ]; then\n  ${beforeRemoval(role)}\nfi
%postun\n${RELOAD}`
    : `%post\n${RELOAD}\n%postun\n${RELOAD}`;

function fileList({ files }: Package): string[] {
  const names = Object.keys(files);
  const folders = new Set(names.map((name) => path.dirname(name)).filter((folder) => folder.includes("saltern")));
  const marked = names.map((name) => (name.startsWith("/etc/") ? `%config(noreplace) ${name}` : name));
  return [...[...folders].map((folder) => `%dir ${folder}`), ...marked];
}

// Libraries are required by their own names, which are the same on every distribution.
const PROGRAM_TAGS = "Requires: libc.so.6(GLIBC_2.28)(64bit), libstdc++.so.6()(64bit)";
const NAMES_TAGS = "Requires: (saltern-minion or saltern-master)\nBuildArch: noarch";

const spec = (one: Package, version: string, root: string): string => `# Stripping would cut the pack off the programs.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
%global _binary_payload w3.zstdio
Name: ${one.name}
Version: ${version}
Release: 1
Summary: ${one.summary}
License: ${license}
AutoReqProv: no
${one.role ? PROGRAM_TAGS : NAMES_TAGS}
${one.conflicts.map((name) => `Conflicts: ${name}`).join("\n")}
%description
${one.summary}
%install
mkdir -p "%{buildroot}"
mv ${shellQuote(root)}/* "%{buildroot}"
${scripts(one.role)}
%files
%defattr(-,root,root)
${fileList(one).join("\n")}
`;

/** Builds in the empty folder `work`, and gives the file. */
export async function buildRpm(one: Package, version: string, work: string): Promise<string> {
  const [root, out] = [path.join(work, "root"), path.join(work, "out")];
  stage(one.files, root);
  fs.writeFileSync(`${work}/package.spec`, spec(one, version, root));
  const macros = [`_topdir ${work}`, `_tmppath ${work}`, `_dbpath ${work}/db`, `_rpmdir ${out}`];
  await exec(["rpmbuild", "-bb", ...macros.flatMap((macro) => ["--define", macro]), `${work}/package.spec`], {
    check: true,
  });
  const made = fs.readdirSync(out, { recursive: true, encoding: "utf8" }).find((name) => name.endsWith(".rpm"));
  return path.join(out, made ?? "");
}
