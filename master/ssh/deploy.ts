// Puts the single-file minion on a host, once: it is kept under its hash in a folder that only its user can open.
import { createHash } from "node:crypto";
import fs from "node:fs";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { minionBinary } from "../../shared/host/executable.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { binaryOptions } from "../binary.options.ts";
import { lastWords } from "./client.ts";
import type { Shell } from "./shell.ts";

export interface Binary {
  readonly file: string;
  readonly size: number;
  readonly sha256: string;
  /** As `uname -m` says it. */
  readonly machine: string;
}

/** `throw-away` works in a new folder and removes it; `wipe` removes the lasting one too. */
export type Keeping = "keep" | "throw-away" | "wipe";

/** By the number in an ELF header. */
const MACHINES: Readonly<Record<number, string>> = {
  21: "ppc64le",
  22: "s390x",
  40: "armv7l",
  62: "x86_64",
  183: "aarch64",
};
/** What Node's own builds need. */
const OLDEST_GLIBC = "2.28";

let last: { stamp: string; binary: Promise<Binary> } | undefined;

async function inspect(file: string, size: number): Promise<Binary> {
  const hash = createHash("sha256");
  let machine: number | undefined;
  for await (const chunk of fs.createReadStream(file, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    machine ??= chunk.readUInt16LE(18);
    hash.update(chunk);
  }
  return { file, size, sha256: hash.digest("hex"), machine: MACHINES[machine ?? 0] ?? "an unknown CPU" };
}

export function findBinary(config: Config): Promise<Binary> {
  const file = minionBinary(binaryOptions.read(config).minion_binary);
  const { size, ino, ctimeMs } = fs.statSync(file);
  const stamp = `${file} ${ino} ${ctimeMs}`;
  if (last?.stamp !== stamp) last = { stamp, binary: inspect(file, size) };
  return last.binary;
}

async function must(shell: Shell, script: string, trouble: string): Promise<string> {
  const { status, stdout, stderr } = await shell.run(script);
  if (status !== 0) throw new UserError(`${trouble} ${lastWords(stderr)}`.trim());
  return stdout.trim();
}

async function checkPlatform(shell: Shell, { machine }: Binary): Promise<void> {
  const { host } = shell.host;
  const [system, libc = ""] = (await shell.run("uname -sm; getconf GNU_LIBC_VERSION")).stdout.split("\n");
  if (system !== `Linux ${machine}`) {
    throw new UserError(
      `${host} is ${system}, and the master's minion is built for Linux ${machine}. Name one that fits in the option minion_binary; --raw works on any host.`,
    );
  }
  const version = /^glibc (\S+)/.exec(libc)?.[1];
  if (version && version.localeCompare(OLDEST_GLIBC, "en", { numeric: true }) >= 0) return;
  const has = version ? `glibc ${version}` : "no glibc";
  throw new UserError(
    `${host} has ${has}, and the minion needs glibc ${OLDEST_GLIBC} or newer. --raw works on any host.`,
  );
}

/** Leaves the shell in the folder. Another user may have made one of that name first, so it is judged from within. */
async function enterFolder(shell: Shell, keeping: Keeping): Promise<void> {
  const { host, thin_dir } = shell.host;
  const make = {
    keep: 'folder=$kept; { mkdir -m 700 "$folder" || [ -d "$folder" ]; }',
    "throw-away": 'folder=$(mktemp -d "$kept.XXXXXX") && spare=$folder',
    wipe: '{ [ ! -O "$kept" ] || rm -rf "$kept"; } && folder=$(mktemp -d "$kept.XXXXXX") && spare=$folder',
  }[keeping];
  const script = `spare= draft=; trap 'rm -rf "$spare" "$draft"' EXIT; trap exit HUP PIPE TERM
    mkdir -p ${shellQuote(thin_dir)} && cd -P ${shellQuote(thin_dir)} && kept=\${PWD%/}/.saltern-$(id -u) && ${make} && printf %s "$folder"`;
  const folder = await must(shell, script, `No folder could be made in ${thin_dir} on ${host}. Set thin_dir.`);
  await must(
    shell,
    'cd -P "$folder" && [ "$PWD" = "$folder" ] && [ -O . ] && case $(stat -c %a .) in *700) ;; *) false ;; esac',
    `${folder} on ${host} is a link, belongs to another user, or is open to others. Remove it, or set thin_dir.`,
  );
}

async function copy(shell: Shell, { file, size, sha256 }: Binary): Promise<void> {
  const { host, thin_dir } = shell.host;
  await shell.run("find . -maxdepth 1 -name 'minion-*' -mtime +0 -exec rm -f {} +; draft=$folder/minion-new.$$");
  await shell.upload(file, size, '"$draft"');
  const found = await must(shell, 'sha256sum <"$draft"', `The copy on ${host} could not be checked.`);
  if (!found.startsWith(sha256)) throw new UserError(`The minion was damaged on its way to ${host}. Try again.`);
  await must(
    shell,
    'chmod 700 "$draft" && "$draft" --version && mv -f "$draft" "$minion" && stamp >"$minion.checked"',
    `The minion does not run on ${host}. It needs libstdc++, and a thin_dir (now ${thin_dir}) that is not mounted noexec.`,
  );
}

/** Leaves the shell's `$minion` naming a copy that is checked, and `$folder` its folder. */
export async function deploy(shell: Shell, binary: Binary, keeping: Keeping, onCopy?: () => void): Promise<void> {
  await checkPlatform(shell, binary);
  await enterFolder(shell, keeping);
  // Hashing takes longer than most jobs, so it is left out while the file has not been touched since its check.
  const held = await shell.run(`minion=$folder/minion-${binary.sha256}; stamp() { stat -c '%i %s %z' "$minion"; }
    [ -x "$minion" ] && { [ "$(stamp)" = "$(cat "$minion.checked")" ] ||
      { [ "$(sha256sum <"$minion")" = "${binary.sha256}  -" ] && stamp >"$minion.checked"; }; }`);
  if (held.status === 0) return;
  onCopy?.();
  await copy(shell, binary);
}
