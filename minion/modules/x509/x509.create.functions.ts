// The functions that make keys and certificates.
import { UserError } from "../../../shared/errors.ts";
import { type Bound, dict, either, flag, optional, secret, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { readIfThere, replaceFile } from "../../../shared/host/atomic.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Data, Dict } from "../../../shared/values/value.ts";
import { anyPath, statOf } from "../file/paths.ts";
import { ensureParent } from "../file/permissions.ts";
import {
  aliases,
  certificateArguments,
  crlArguments,
  csrAliases,
  csrArguments,
  given,
  isV2,
  keyArguments,
} from "./arguments.ts";
import { makeCrl } from "./crl.ts";
import { issue, makeRequest } from "./issue.ts";
import { exportKey, generate } from "./keys.ts";
import { blockOf, blocksOf, encode, encodingOf, toPem } from "./pem.ts";
import { policyForPublisher, publicPart, readRequest, underPolicy } from "./policy.ts";
import { bundle, chainOf, obtain } from "./signer.ts";

const destination = {
  path: optional(anyPath("The file to write. Without it, the result is given.")),
  text: optional(flag("Give the result. It does not go with `path`."), false),
};
const raw = optional(flag("Give bytes, where DER would be given in base64."), false);
const overwrite = optional(flag("With False, keep the file's key and DH parameters."), true);

function write(file: string, content: Buffer, keepsOthers = false): string {
  const others = keepsOthers ? blocksOf(readIfThere(file) ?? Buffer.alloc(0)) : [];
  const kept = (ending: string): Buffer[] =>
    others.filter(({ type }) => type.endsWith(ending)).map(({ pem }) => Buffer.from(pem));
  ensureParent(file, false);
  const whole = Buffer.concat([...kept("PRIVATE KEY"), content, ...kept("DH PARAMETERS")]);
  replaceFile(file, whole, { mode: statOf(file) ? undefined : 0o600 });
  return `${encodingOf(content) === "pem" ? "PEM" : "File"} written to ${file}`;
}

type Delivery = Bound<typeof destination> & { readonly raw: boolean; readonly overwrite?: boolean };

async function deliver(args: Delivery, make: () => Buffer | Promise<Buffer>): Promise<Data> {
  if (args.path && args.text) throw new UserError("Give one of path and text.");
  const content = await make();
  if (args.path) return write(args.path, content, args.overwrite === false);
  return args.raw ? content : content.toString(encodingOf(content) === "pem" ? "utf8" : "base64");
}

export const write_pem = defineFunction({
  summary: "Write a PEM entry to a file. A new file is its owner's alone.",
  args: {
    text: secret(given("The entry")),
    path: anyPath("The file."),
    overwrite,
    pem_type: optional(text("A regular expression for the entry's type.")),
  },
  run: (args) =>
    write(
      args.path,
      Buffer.from(blockOf(args.text, args.pem_type).pem),
      !args.overwrite && args.pem_type === "CERTIFICATE",
    ),
});

export const create_private_key = defineFunction({
  summary: "Make a private key.",
  args: { ...destination, ...keyArguments, raw },
  aliases: { bits: "keysize" },
  run: (args, context) => deliver(args, async () => exportKey(await generate(args), args, isV2(context))),
});

export const create_certificate = defineFunction({
  summary: "Make a certificate, signed here or by `ca_server`.",
  args: { ...destination, overwrite, ...certificateArguments, raw },
  aliases,
  run(args, context) {
    if (args.path && !args.overwrite && isV2(context) && statOf(args.path)) {
      return `${args.path} is there, and overwrite is False`;
    }
    const chain = chainOf(args);
    return deliver(args, async () => bundle([await obtain(context, args), ...chain], args));
  },
});

export const create_csr = defineFunction({
  summary: "Make a certificate signing request.",
  args: { ...destination, ...csrArguments, raw },
  aliases: csrAliases,
  run: (args) => deliver(args, () => encode("CERTIFICATE REQUEST", makeRequest(args), args.encoding)),
});

export const create_crl = defineFunction({
  summary: "Make a certificate revocation list.",
  args: { ...destination, ...crlArguments, raw },
  run: (args) => deliver(args, () => encode("X509 CRL", makeCrl(args), args.encoding)),
});

async function signFor(context: Context, name: string, written: Dict): Promise<string> {
  const [policy, request] = [await policyForPublisher(context, name), readRequest(written)];
  if (!request.public_key && !request.csr) throw new UserError("The request has no public_key and no csr.");
  return toPem("CERTIFICATE", issue(underPolicy(request, policy)));
}

export const sign_remote_certificate = defineFunction({
  summary: "Sign another minion's certificate under a policy. `ca_server` calls it.",
  notes:
    "It gives `data` (PEM) and `errors`, or for the older form of one mapping, the PEM alone. A request may set " +
    "whatever the policy leaves open, so a policy should set `basicConstraints`.",
  args: {
    signing_policy: either(text("The policy's name, or the whole request with `signing_policy` in it."), dict()),
    kwargs: optional(dict("The request: subject, extensions, validity, and `public_key` or `csr` as PEM."), new Map()),
    get_signing_policy_only: optional(flag("Give the policy, without its key."), false),
  },
  aliases: { argdic: "signing_policy" },
  async run({ signing_policy: policy, kwargs, get_signing_policy_only }, context) {
    if (typeof policy !== "string") {
      const request = new Map([...policy].filter(([name]) => name !== "signing_policy"));
      return signFor(context, str(policy.get("signing_policy") ?? ""), request);
    }
    try {
      if (get_signing_policy_only) return { data: publicPart(await policyForPublisher(context, policy)), errors: [] };
      return { data: await signFor(context, policy, kwargs), errors: [] };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return withStatus({ data: null, errors: [error.message] }, 1);
    }
  },
});
