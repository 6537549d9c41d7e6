import * as asn from "@peculiar/asn1-x509";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, dict, optional, text } from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import { str } from "../../../shared/values/repr.ts";
import { isDict, isList, type Value } from "../../../shared/values/value.ts";
import { type crlArguments, serial, time, timeOf } from "./arguments.ts";
import { algorithmFor, fromDer, inDays, integerBytes, loadCertificate, serialText, signed, toDer } from "./asn.ts";
import { placeOf } from "./extension-values.ts";
import { buildExtension, extensionName, wrap } from "./extensions.ts";
import { signingKeyOf } from "./issue.ts";
import { flattened } from "./policy.ts";

type Spec = Bound<typeof crlArguments>;

/** By their codes, of which 7 is not used. */
const REASONS =
  "unspecified keyCompromise CACompromise affiliationChanged superseded cessationOfOperation certificateHold - removeFromCRL privilegeWithdrawn AACompromise";

const entryArguments = {
  certificate: optional(text()),
  serial_number: optional(serial()),
  not_after: optional(time()),
  revocation_date: optional(time()),
  reason: optional(text()),
  extensions: optional(dict(), new Map()),
};

function entryOf(written: Value, spec: Spec, current?: asn.TBSCertList): asn.RevokedCertificate[] {
  // The older module puts each entry's fields in a list, under a label.
  const [labelled] = isDict(written) && written.size === 1 ? written.values() : [];
  const entry = bind("revoked", { args: entryArguments }, [], flattened(isList(labelled) ? labelled : written));
  const certificate = entry.certificate ? loadCertificate(entry.certificate).tbsCertificate : undefined;
  const userCertificate =
    certificate?.serialNumber ?? (entry.serial_number && integerBytes(BigInt(entry.serial_number)));
  if (!userCertificate) throw new UserError("Each entry of revoked needs a certificate or a serial_number.");
  const end = certificate?.validity.notAfter.getTime() ?? (entry.not_after && timeOf(entry.not_after));
  if (end && end < new Date() && !spec.include_expired) return [];
  for (const name of entry.extensions.keys()) placeOf(str(name), ["CRLReason"]);
  const reason = entry.reason ?? [...entry.extensions.values()][0];
  const listed = current?.revokedCertificates?.find(
    (one) => serialText(one.userCertificate) === serialText(userCertificate),
  );
  const date = entry.revocation_date ? timeOf(entry.revocation_date) : listed?.revocationDate.getTime();
  const code = reason ? new asn.CRLReason(placeOf(str(reason), REASONS.split(" "))) : undefined;
  const crlEntryExtensions = code && [wrap("CRLReason", code)];
  const revocationDate = new asn.Time(date ?? new Date());
  return [new asn.RevokedCertificate({ userCertificate, revocationDate, crlEntryExtensions })];
}

function numberOf(list?: asn.TBSCertList): number {
  const found = list?.crlExtensions?.find((one) => extensionName(one) === "cRLNumber");
  return found ? Number(fromDer(found.extnValue.buffer, asn.CRLNumber).value) : 0;
}

/** It keeps the revocation dates of `current`, and an automatic number is that list's plus `step`. */
export function draftCrl(spec: Spec, current?: asn.TBSCertList, step = 1): asn.TBSCertList {
  const issuer = loadCertificate(spec.signing_cert).tbsCertificate;
  const revoked = spec.revoked.flatMap((entry) => entryOf(entry, spec, current));
  const allowed = ["cRLNumber", "authorityKeyIdentifier", "issuerAltName"];
  const extensions = [...flattened(spec.extensions)].map(([name, value]) =>
    buildExtension(allowed[placeOf(str(name), allowed)] ?? "", value === "auto" ? numberOf(current) + step : value, {
      subjectKey: issuer.subjectPublicKeyInfo,
      issuer,
    }),
  );
  return new asn.TBSCertList({
    version: asn.Version.v2,
    signature: algorithmFor(signingKeyOf(spec), spec.digest),
    issuer: issuer.subject,
    thisUpdate: new asn.Time(new Date()),
    nextUpdate: new asn.Time(inDays(spec.days_valid)),
    revokedCertificates: revoked.length ? revoked : undefined,
    crlExtensions: extensions.length ? extensions : undefined,
  });
}

/** Gives DER. */
export function makeCrl(spec: Spec, current?: asn.TBSCertList): Buffer {
  const tbsCertList = draftCrl(spec, current);
  const signature = signed(tbsCertList, tbsCertList.signature, signingKeyOf(spec));
  return toDer(new asn.CertificateList({ tbsCertList, signatureAlgorithm: tbsCertList.signature, signature }));
}
