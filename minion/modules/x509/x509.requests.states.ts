// Signing requests and revocation lists.
import type { RevokedCertificate } from "@peculiar/asn1-x509";
import { type Bound, number, optional } from "../../../shared/functions/args.ts";
import { defineState } from "../../../shared/functions/state.ts";
import type { Data } from "../../../shared/values/value.ts";
import { crlArguments, csrAliases, csrArguments } from "./arguments.ts";
import {
  crlIsSignedBy,
  digestOf,
  inDays,
  loadCrl,
  loadPublicKey,
  loadRequest,
  requestedExtensions,
  toDer,
} from "./asn.ts";
import { draftCrl, makeCrl } from "./crl.ts";
import { describeCrl, describeRequest, listedSerial } from "./describe.ts";
import { differences, extensionChanges } from "./extensions.ts";
import { makeRequest } from "./issue.ts";
import { fileArguments, type Managed, only, planManaged, type Reasons, UNKNOWN_INPUTS } from "./managed.ts";
import { nameText, sameName } from "./names.ts";
import { encode, encodingOf, unlessAbsent, unlessMalformed } from "./pem.ts";

const oldAndNew =
  (describe: (bytes: Buffer, isV2: boolean) => Data): Managed["olderChanges"] =>
  (held, made, why) => ({
    Old: (held && unlessMalformed(() => describe(held, false))) ?? why,
    New: made && describe(made, false),
  });

function requestFaults(held: Buffer | undefined, args: Bound<typeof csrArguments> & { name: string }): Reasons {
  const wanted = loadRequest(makeRequest(args));
  const current = held && unlessMalformed(() => loadRequest(held));
  if (!held || !current) return { replaced: args.name };
  const [has, wants] = [current.certificationRequestInfo, wanted.certificationRequestInfo];
  const digest = digestOf(wanted.signatureAlgorithm);
  return {
    digest: only(digest !== digestOf(current.signatureAlgorithm), digest),
    encoding: only(encodingOf(held) !== args.encoding, args.encoding),
    private_key: only(!toDer(has.subjectPKInfo).equals(toDer(wants.subjectPKInfo)), true),
    subject_name: only(!sameName(has.subject, wants.subject), nameText(wants.subject)),
    extensions: extensionChanges(requestedExtensions(current), requestedExtensions(wanted)),
  };
}

export const csr_managed = defineState({
  summary: "Keep a certificate signing request as described.",
  args: { ...fileArguments, ...csrArguments },
  aliases: csrAliases,
  plan: (args, context) =>
    planManaged(args, context, {
      what: "signing request",
      inspect: async (held) => ({
        reasons: (await unlessAbsent(() => requestFaults(held, args))) ?? UNKNOWN_INPUTS,
        make: () => encode("CERTIFICATE REQUEST", makeRequest(args), args.encoding),
      }),
      olderChanges: oldAndNew(describeRequest),
    }),
});

const listArguments = {
  ...fileArguments,
  ...crlArguments,
  days_remaining: optional(number("Renew it when fewer days are left. 0 turns renewal off."), 30),
};

function revocationChanges(current: RevokedCertificate[] = [], wanted: RevokedCertificate[] = []): Data {
  const index = (entries: RevokedCertificate[]): Map<string, string> =>
    new Map(entries.map((entry) => [listedSerial(entry), toDer(entry).toString("hex")]));
  return differences(index(current), index(wanted));
}

function listFaults(held: Buffer | undefined, args: Bound<typeof listArguments>): Reasons {
  const current = held && unlessMalformed(() => loadCrl(held));
  const wants = draftCrl(args, current?.tbsCertList, 0);
  if (!held || !current) return { replaced: args.name };
  const has = current.tbsCertList;
  return {
    expiration: only(args.days_remaining && (has.nextUpdate?.getTime() ?? 0) < inDays(args.days_remaining), true),
    digest: only(digestOf(wants.signature) !== digestOf(has.signature), digestOf(wants.signature)),
    encoding: only(encodingOf(held) !== args.encoding, args.encoding),
    issuer_name: only(!sameName(has.issuer, wants.issuer), nameText(wants.issuer)),
    public_key: only(!crlIsSignedBy(current, loadPublicKey(args.signing_cert)), true),
    revocations: revocationChanges(has.revokedCertificates, wants.revokedCertificates),
    extensions: extensionChanges(has.crlExtensions, wants.crlExtensions),
  };
}

export const crl_managed = defineState({
  summary: "Keep a certificate revocation list, and renew it before it is due.",
  args: listArguments,
  plan: (args, context) =>
    planManaged(args, context, {
      what: "revocation list",
      inspect: async (held) => ({
        reasons: (await unlessAbsent(() => listFaults(held, args))) ?? UNKNOWN_INPUTS,
        make: () =>
          encode("X509 CRL", makeCrl(args, held && unlessMalformed(() => loadCrl(held).tbsCertList)), args.encoding),
      }),
      olderChanges: oldAndNew(describeCrl),
    }),
});
