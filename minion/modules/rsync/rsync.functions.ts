import fs from "node:fs";
import { optional, text } from "../../../shared/functions/args.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { existing } from "../file/paths.ts";
import { transfer, transferArguments } from "./rsync.ts";

export const rsync = defineFunction({
  summary: "Run rsync in archive mode, and give its status and output.",
  args: {
    src: text("The source: as rsync takes it, or a salt:// URL."),
    dst: text("The destination."),
    ...transferArguments,
    saltenv: optional(text("The environment of a salt:// source.")),
  },
  async run(args, context) {
    const saltenv = args.saltenv ?? context.saltenv;
    const { pid, status, stdout, stderr } = await transfer({ ...context, saltenv }, args.src, args.dst, args);
    return withStatus({ pid, retcode: status, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() }, status ? 1 : 0);
  },
});

export const version = defineFunction({
  summary: "rsync's version.",
  effect: "reads",
  args: {},
  run: async (_args, { exec }) => (await exec(["rsync", "--version"], { check: true })).stdout.split(/\s+/)[2],
});

export const config = defineFunction({
  summary: "The text of the rsync daemon's configuration.",
  effect: "reads",
  args: { conf_path: optional(text("The file."), "/etc/rsyncd.conf") },
  run({ conf_path }) {
    existing(conf_path);
    return fs.readFileSync(conf_path, "utf8");
  },
});
