import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { integer, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { isFolder } from "../file/paths.ts";
import {
  certArguments,
  certificateName,
  describe,
  isDue,
  liveCertificate,
  liveFolder,
  localTimeText,
  NOTES,
  renewalTime,
  renewalWindow,
  request,
} from "./certbot.ts";

const effect = "reads";
const name = certificateName("The certificate's name.");

async function dueAt(context: Context, certname: string, days: number): Promise<number> {
  const found = await liveCertificate(context, certname);
  if (!found) throw new UserError(`There is no certificate '${certname}' in ${await liveFolder(context)}.`);
  return renewalTime(found, days);
}

export const cert = defineFunction({
  summary: "Obtain a certificate from an ACME server, or renew it if it is due.",
  notes: NOTES,
  args: certArguments,
  async run(args, context) {
    const certname = args.certname ?? args.name;
    const current = await liveCertificate(context, certname);
    const made = await request(context, args, current !== undefined && isDue(current, args));
    const isNew = made.fingerprint256 !== current?.fingerprint256;
    const comment = `Certificate ${certname} ${isNew ? (current ? "renewed" : "obtained") : "unchanged"}`;
    return { comment, not_after: localTimeText(renewalTime(made, 0)), changes: {}, result: isNew || null };
  },
});

export const certs = defineFunction({
  summary: "The names of certbot's certificates.",
  effect,
  args: {},
  async run(_args, context) {
    const live = await liveFolder(context);
    return (isFolder(live) ? fs.readdirSync(live).sort() : []).filter((entry) => isFolder(path.join(live, entry)));
  },
});

export const has = defineFunction({
  summary: "Whether certbot has a certificate.",
  effect,
  args: { name },
  run: async (args, context) => (await liveCertificate(context, args.name)) !== undefined,
});

export const info = defineFunction({
  summary: "A certificate's fields, or nothing if there is none.",
  effect,
  args: { name },
  async run(args, context) {
    const found = await liveCertificate(context, args.name);
    return found ? describe(found) : {};
  },
});

export const expires = defineFunction({
  summary: "When a certificate ends, in local time.",
  effect,
  args: { name },
  run: async (args, context) => localTimeText(await dueAt(context, args.name, 0)),
});

export const renew_by = defineFunction({
  summary: "When a certificate is due for renewal, in local time.",
  effect,
  args: { name, window: optional(integer("Days before it ends."), 0) },
  run: async (args, context) => localTimeText(await dueAt(context, args.name, args.window)),
});

export const needs_renewal = defineFunction({
  summary: "Whether a certificate is due for renewal.",
  effect,
  args: { name, window: optional(renewalWindow("Days before it ends."), 0) },
  run: async (args, context) => (await dueAt(context, args.name, args.window)) <= Date.now(),
});
