// Makes certificates and signing requests with the keys at hand.
import { type KeyObject, randomBytes } from "node:crypto";
import path from "node:path";
import { Attributes, CertificationRequest, CertificationRequestInfo } from "@peculiar/asn1-csr";
import * as asn from "@peculiar/asn1-x509";
import { UserError } from "../../../shared/errors.ts";
import type { Bound } from "../../../shared/functions/args.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { toDict, type Value } from "../../../shared/values/value.ts";
import { type csrArguments, extensionArguments, type Policy, pick, subjectArguments, timeOf } from "./arguments.ts";
import {
  algorithmFor,
  EXTENSION_REQUEST,
  inDays,
  integerBytes,
  keyInfo,
  keyOf,
  loadCertificate,
  loadPublicKey,
  loadRequest,
  requestedExtensions,
  requestIsSigned,
  serialText,
  signed,
  toArrayBuffer,
  toDer,
} from "./asn.ts";
import { type Parties, statedKeyId } from "./extension-values.ts";
import { buildExtension } from "./extensions.ts";
import { loadPrivateKey, spkiOf } from "./keys.ts";
import { parseName, partsOf } from "./names.ts";
import { toPem } from "./pem.ts";

function subjectOf(spec: Policy, requested?: asn.Name): asn.Name {
  if (spec.subject !== undefined) return parseName(spec.subject);
  const own = toDict(pick(subjectArguments, spec));
  return requested && !own.size ? requested : parseName(new Map([...(requested ? partsOf(requested) : []), ...own]));
}

/** `into` grows one by one: a self-signed certificate's later extensions refer to its earlier ones. */
function addExtensions(into: asn.Extension[], spec: Policy, parties: Parties): void {
  for (const name of Object.keys(extensionArguments)) {
    const written = spec[name as keyof Policy] as Value | undefined;
    if (written === undefined || written === false) continue;
    const made = buildExtension(name, written, parties);
    const place = into.findIndex(({ extnID }) => extnID === made.extnID);
    into[place < 0 ? into.length : place] = made;
  }
}

function serialOf({ serial_number, serial_bits = 159 }: Policy): ArrayBuffer {
  if (serial_bits < 8 || serial_bits > 159) throw new UserError("serial_bits must be from 8 to 159.");
  const random = BigInt.asUintN(serial_bits, BigInt(`0x${randomBytes(20).toString("hex")}`)) || 1n;
  return integerBytes(serial_number === undefined ? random : BigInt(serial_number));
}

function validityOf({ not_before, not_after, days_valid = 365 }: Policy): asn.Validity {
  const notBefore = not_before ? timeOf(not_before) : new Date();
  const notAfter = not_after ? timeOf(not_after) : inDays(days_valid);
  if (notAfter > notBefore && notAfter.getUTCFullYear() < 10_000) return new asn.Validity({ notBefore, notAfter });
  throw new UserError("A certificate must end after it starts, and before the year 10000.");
}

export function signingKeyOf(spec: Policy): KeyObject {
  if (!spec.signing_private_key) throw new UserError("Give signing_private_key, or ca_server and signing_policy.");
  const key = loadPrivateKey(spec.signing_private_key, spec.signing_private_key_passphrase);
  if (spec.signing_cert && !spkiOf(key).equals(spkiOf(loadPublicKey(spec.signing_cert)))) {
    throw new UserError("signing_private_key is not the key of signing_cert.");
  }
  return key;
}

export interface Draft {
  readonly content: asn.TBSCertificate;
  readonly issuerKey: KeyObject;
}

/**
 * The certificate that a spec describes, unsigned. For the same key it keeps the key identifier of `current`, by which
 * the certificates below a CA find it. With `isComparison` it keeps the serial number too.
 */
export function draft(spec: Policy, current?: asn.TBSCertificate, isComparison = false): Draft {
  const request = spec.csr ? loadRequest(spec.csr) : undefined;
  if (request && !requestIsSigned(request)) throw new UserError("The signing request's own signature is not valid.");
  const signer = spec.signing_cert ? loadCertificate(spec.signing_cert).tbsCertificate : undefined;
  const issuerKey = signer ? keyOf(signer.subjectPublicKeyInfo) : loadPublicKey(spkiOf(signingKeyOf(spec)));
  const subjectKey =
    request?.certificationRequestInfo.subjectPKInfo ??
    keyInfo(spec.public_key ? loadPublicKey(spec.public_key) : issuerKey);
  const subject = subjectOf(spec, request?.certificationRequestInfo.subject);
  const extensions = new asn.Extensions(request ? requestedExtensions(request) : []);
  const content = new asn.TBSCertificate({
    version: asn.Version.v3,
    serialNumber: isComparison && current && !spec.serial_number ? current.serialNumber : serialOf(spec),
    signature: algorithmFor(issuerKey, spec.digest),
    issuer: signer?.subject ?? subject,
    validity: validityOf(spec),
    subject,
    subjectPublicKeyInfo: subjectKey,
    extensions,
  });
  const keyId = current && toDer(current.subjectPublicKeyInfo).equals(toDer(subjectKey)) && statedKeyId(current);
  addExtensions(extensions, spec, { subjectKey, keyId: keyId || undefined, issuer: signer ?? content });
  if (!extensions.length) content.extensions = undefined;
  return { content, issuerKey };
}

/** Gives DER. */
export function issue(spec: Policy, current?: asn.TBSCertificate): Buffer {
  const { content } = draft(spec, current);
  const signatureValue = signed(content, content.signature, signingKeyOf(spec));
  const der = toDer(
    new asn.Certificate({ tbsCertificate: content, signatureAlgorithm: content.signature, signatureValue }),
  );
  if (spec.copypath) {
    // The name comes from whoever asked, so it must not lead to another folder.
    const name = new Map(partsOf(content.subject)).get("CN")?.replace(/[/\0]/g, "_");
    const file = `${spec.prepend_cn && name ? `${name}-` : ""}${serialText(content.serialNumber)}.crt`;
    replaceFile(path.join(spec.copypath, file), toPem("CERTIFICATE", der), { makeFolders: true });
  }
  return der;
}

/** Gives DER. */
export function makeRequest(spec: Bound<typeof csrArguments>): Buffer {
  const key = loadPrivateKey(spec.private_key, spec.private_key_passphrase);
  const [subjectPKInfo, extensions] = [keyInfo(key), new asn.Extensions()];
  // Trees give a request the same arguments as its certificate. Only a CA can fill this one in.
  addExtensions(extensions, { ...spec, authorityKeyIdentifier: undefined }, { subjectKey: subjectPKInfo });
  const asked = new asn.Attribute({ type: EXTENSION_REQUEST, values: [toArrayBuffer(toDer(extensions))] });
  const attributes = new Attributes(extensions.length ? [asked] : []);
  const info = new CertificationRequestInfo({ subject: subjectOf(spec), subjectPKInfo, attributes });
  const signatureAlgorithm = algorithmFor(key, spec.digest);
  const signature = signed(info, signatureAlgorithm, key);
  return toDer(new CertificationRequest({ certificationRequestInfo: info, signatureAlgorithm, signature }));
}
