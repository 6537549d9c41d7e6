import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { withoutCredentials } from "../../../shared/files/url.ts";
import { type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { deferred, defineState, type Report } from "../../../shared/functions/state.ts";
import { which } from "../../../shared/host/exec.ts";
import { transfer, transferArguments } from "./rsync.ts";

const synchronizedArguments = {
  name: text("The destination. Unless `prepare` or `force` is set, it must be there."),
  source: text("The source: as rsync takes it, or a salt:// URL."),
  prepare: optional(flag("Make the destination folder first."), false),
  ...transferArguments,
};
type Wanted = Bound<typeof synchronizedArguments>;

async function synchronize(args: Wanted, context: Context): Promise<Report> {
  // The mark tells a changed path from rsync's other lines.
  const additional_opts = [...args.additional_opts, "--8-bit-output", "--out-format=item %i|%n%L"];
  const { status, stdout, stderr } = await transfer(context, args.source, args.name, { ...args, additional_opts });
  const items = [...stdout.matchAll(/^item ([^|]*)\|(.*)$/gm)].filter(([, code = ""]) => !/^\.. *$/.test(code));
  const list = (isDeleted: boolean): string =>
    items
      .flatMap(([, code = "", file = ""]) => (code.startsWith("*deleting") === isDeleted ? file : []))
      .sort()
      .join("\n") || "N/A";
  const changes = items.length ? { copied: list(false), deleted: list(true) } : {};
  if (status !== 0) return { result: false, changes, comment: `rsync failed: ${withoutCredentials(stderr.trim())}` };
  if (!items.length) return { result: true, changes, comment: `${args.name} is in step with its source` };
  const comment = `Paths that ${args.dryrun ? "would change" : "changed"} in ${args.name}: ${items.length}`;
  return { result: args.dryrun ? null : true, changes, comment };
}

function predict(args: Wanted, context: Context): Report | Promise<Report> {
  const local = [args.name, ...(/^\/[^*?[]*$/.test(args.source) ? [args.source] : [])];
  const lacking = local.find((file) => !fs.existsSync(file)) ?? (which("rsync") ? undefined : "rsync");
  if (!lacking) return synchronize({ ...args, dryrun: true }, context);
  const changes = { copied: withoutCredentials(args.source), deleted: "N/A" };
  return { result: null, changes, comment: `${lacking} is not there yet, so all would be copied` };
}

export const synchronized = defineState({
  summary: "Keep a folder in step with a source, by rsync in archive mode.",
  args: synchronizedArguments,
  plan: (args, context) =>
    deferred(
      () => predict(args, context),
      () => {
        if (args.dryrun) return predict(args, context);
        if (args.prepare && !fs.existsSync(args.name)) fs.mkdirSync(args.name, { recursive: true });
        if (args.force || fs.existsSync(args.name)) return synchronize(args, context);
        throw new UserError(`${args.name} is not there. Make it first, or set prepare: True.`);
      },
    ),
});
