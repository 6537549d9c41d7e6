import { UserError } from "../../../shared/errors.ts";
import { kind, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { named, operand, runTool } from "../../../shared/functions/tool.ts";
import { existing } from "../file/paths.ts";
import { blockTags, formatArguments, makeFileSystem, probe, protect } from "./devices.ts";

const dfFlags = kind("some of the letters a, h, H, i, k, l, P, T and v", (value) =>
  typeof value === "string" && /^[ahHiklPTv]*$/.test(value) ? value : undefined,
);

const args = optional(dfFlags("Options for `df`, such as `a` for all file systems and `l` for local ones."), "");

const SIZE = String.raw`\s+(-|-?\d[\d.]*[A-Za-z]?)`;

/** Each mount point's device, its three sizes and its share in use. Names may hold blanks. */
async function df(context: Context, flags: string): Promise<[string, string[]][]> {
  // `df` ends with an error if it cannot read one file system, and still lists the others.
  const { stdout, stderr } = await runTool(context, ["df", `-P${flags}`]);
  if (!stdout) throw new UserError(`df failed: ${stderr.trim()}`);
  if (stderr) context.log.warning(stderr.trim());
  const row = new RegExp(String.raw`^(.+?)${SIZE}${SIZE}${SIZE}\s+(-|\d+%) +(/.*)$`, "gm");
  return [...stdout.matchAll(row)].map((cells) => [
    cells[6] ?? "",
    cells.slice(1, 6).map((cell) => cell.replace(/ +/g, " ")),
  ]);
}

export const usage = defineFunction({
  summary: "The use of each mounted file system, in KiB.",
  effect: "reads",
  args: { args },
  async run({ args }, context) {
    const rows = await df(context, `k${args}`);
    return new Map(rows.map(([point, row]) => [point, named("filesystem 1K-blocks used available capacity", row)]));
  },
});

export const inodeusage = defineFunction({
  summary: "The use of inodes on each mounted file system.",
  effect: "reads",
  args: { args },
  async run({ args }, context) {
    const rows = await df(context, `i${args}`);
    return new Map(
      rows.map(([point, row]) => [point, { ...named("_ inodes used free use", row), filesystem: row[0] }]),
    );
  },
});

export const percent = defineFunction({
  summary: "How full each mounted file system is.",
  effect: "reads",
  args: { args: optional(text("One mount point, to get its share alone.")) },
  async run({ args }, context) {
    const shares = new Map((await df(context, "")).map(([point, row]) => [point, row[4]]));
    if (args && !shares.has(args)) context.log.error(`disk.percent: nothing is mounted on ${args}.`);
    return args ? (shares.get(args) ?? {}) : shares;
  },
});

export const blkid = defineFunction({
  summary: "The tags of block devices, such as UUID, LABEL and TYPE.",
  effect: "reads",
  args: { device: optional(operand("One device.")), token: optional(text("Only those with this tag, as NAME=VALUE.")) },
  run: ({ device, token }, context) => blockTags(context, ...(token ? ["-t", token] : []), ...(device ? [device] : [])),
});

export const fstype = defineFunction({
  summary: "The file system on a device, or an empty text.",
  effect: "reads",
  args: { device: operand("The device.") },
  run: async ({ device }, context) => (await probe(context, device)).get("TYPE") ?? "",
});

export const format = defineFunction({
  summary: "Put a file system on a device.",
  args: { device: operand("The device, or an image file."), ...formatArguments },
  async run({ device, ...format }, context) {
    existing(device);
    protect(device, await probe(context, device), format);
    await makeFileSystem(context, device, format);
    return true;
  },
});
