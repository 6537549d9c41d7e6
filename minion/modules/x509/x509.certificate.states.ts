import type { Certificate } from "@peculiar/asn1-x509";
import { number, optional, unsupported } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineState } from "../../../shared/functions/state.ts";
import { toDict } from "../../../shared/values/value.ts";
import { aliases, type CertificateSpec, certificateArguments, isV2 } from "./arguments.ts";
import { certificateIsSignedBy, digestOf, inDays, loadCertificate, serialText, timeText, toDer } from "./asn.ts";
import { describeCertificate } from "./describe.ts";
import { extensionChanges } from "./extensions.ts";
import { draft, signingKeyOf } from "./issue.ts";
import { fileArguments, type Inspection, only, planManaged, type Reasons, UNKNOWN_INPUTS } from "./managed.ts";
import { nameText, sameName } from "./names.ts";
import { blocksOf, encodingOf, isSecret, unlessAbsent, unlessMalformed } from "./pem.ts";
import { bundle, certificatesIn, chainOf, effectiveSpec, obtain, requestOf } from "./signer.ts";

type Wanted = CertificateSpec & { readonly name: string; readonly days_remaining: number };

/** What only a new signature can mend. */
async function faultsOf(held: Buffer, certificate: Certificate, args: Wanted, context: Context): Promise<Reasons> {
  const [spec, current] = [await effectiveSpec(context, args), certificate.tbsCertificate];
  const { content, issuerKey } = draft(spec, current, true);
  const [start, end] = [current.validity.notBefore.getTime(), current.validity.notAfter.getTime()];
  // With a fixed end, a new certificate would expire just as soon.
  const renews = !spec.not_after && (args.days_remaining !== 0 || isV2(context));
  const serial = serialText(content.serialNumber);
  return {
    expiration: only(renews && end < inDays(args.days_remaining), true),
    not_before: only(spec.not_before !== timeText(start), spec.not_before),
    not_after: only(spec.not_after !== timeText(end), spec.not_after),
    serial_number: only(serial !== serialText(current.serialNumber), serial),
    digest: only(digestOf(content.signature) !== digestOf(current.signature), digestOf(content.signature)),
    private_key: only(!toDer(content.subjectPublicKeyInfo).equals(toDer(current.subjectPublicKeyInfo)), true),
    signing_private_key: only(!certificateIsSignedBy(held, issuerKey), true),
    subject_name: only(!sameName(content.subject, current.subject), nameText(content.subject)),
    issuer_name: only(!sameName(content.issuer, current.issuer), nameText(content.issuer)),
    extensions: extensionChanges(current.extensions, content.extensions),
  };
}

/** Finds bad arguments in a dry run. A CA is not asked, as the same run may still set it up. */
async function rehearse(args: Wanted, context: Context): Promise<void> {
  chainOf(args);
  if (args.ca_server) requestOf(args);
  else {
    const spec = await effectiveSpec(context, args);
    signingKeyOf(spec);
    draft(spec);
  }
}

async function inspect(held: Buffer | undefined, args: Wanted, context: Context): Promise<Inspection> {
  const current = held && unlessMalformed(() => loadCertificate(held));
  // A key that shares the file must outlive the certificate.
  const keys = held ? blocksOf(held).filter(isSecret) : [];
  const content = (leaf: Buffer, chain: Buffer[]): Buffer =>
    Buffer.concat([...keys.map(({ pem }) => Buffer.from(pem)), bundle([leaf, ...chain], args)]);
  const make = async (): Promise<Buffer> => {
    const chain = chainOf(args);
    return content(await obtain(context, args, current?.tbsCertificate), chain);
  };
  if (!held || !current) {
    await unlessAbsent(() => rehearse(args, context));
    return { reasons: { replaced: args.name }, make };
  }
  const faults = (await unlessAbsent(() => faultsOf(held, current, args, context))) ?? UNKNOWN_INPUTS;
  const [[leaf = held, ...rest], chain] = [certificatesIn(held), await unlessAbsent(() => chainOf(args))];
  const reasons = {
    ...faults,
    encoding: only(encodingOf(held) !== args.encoding, args.encoding),
    additional_certs: only(!chain || !Buffer.concat(chain).equals(Buffer.concat(rest)), true),
  };
  return { reasons, make: toDict(faults).size ? make : () => content(leaf, chainOf(args)) };
}

export const certificate_managed = defineState({
  summary: "Keep a certificate as described, and renew it before it expires.",
  args: {
    ...fileArguments,
    days_remaining: optional(number("Renew it when fewer days are left. 0 turns early renewal off."), 90),
    ...certificateArguments,
    managed_private_key: unsupported("manage the key with x509.private_key_managed."),
  },
  aliases,
  async plan(args, context) {
    const describe = (bytes?: Buffer): Reasons =>
      (bytes && unlessMalformed(() => describeCertificate(bytes, false))) ?? {};
    const plan = await planManaged(args, context, {
      what: "certificate",
      olderFileKey: "File",
      inspect: (held) => inspect(held, args, context),
      olderChanges: (held, made, why) => ({
        Certificate: made && { Old: describe(held), New: describe(made) },
        Status: { Old: why, New: `Certificate ${made ? "is" : "will be"} valid and up to date` },
      }),
    });
    const isAlwaysDue = !args.not_after && (args.days_valid ?? 365) <= args.days_remaining;
    const warning = "days_remaining is not less than days_valid, so every run renews this certificate.";
    return isAlwaysDue && !args.signing_policy ? { ...plan, warnings: [warning] } : plan;
  },
});
