// Reads, writes and signs the ASN.1 structures. The signing is Node's, which knows more kinds of key than WebCrypto.
import { createHash, type KeyObject, sign, verify, X509Certificate } from "node:crypto";
import { CertificationRequest } from "@peculiar/asn1-csr";
import { AsnConvert } from "@peculiar/asn1-schema";
import {
  AlgorithmIdentifier,
  Certificate,
  CertificateList,
  type Extension,
  Extensions,
  SubjectPublicKeyInfo,
} from "@peculiar/asn1-x509";
import { UserError } from "../../../shared/errors.ts";
import { fromSpki, publicKeyIn, spkiOf } from "./keys.ts";
import { derOf, hexPairs, type Input, nameOf, unlessMalformed } from "./pem.ts";

export const EXTENSION_REQUEST = "1.2.840.113549.1.9.14";

export const toDer = (structure: unknown): Buffer => Buffer.from(AsnConvert.serialize(structure));

export const toArrayBuffer = (bytes: Uint8Array): ArrayBuffer => new Uint8Array(bytes).buffer;

export const fromDer = <T>(bytes: Uint8Array | ArrayBuffer, type: new () => T): T =>
  AsnConvert.parse(new Uint8Array(bytes), type);

function load<T>(input: Input, label: string, type: new () => T, what: string): T {
  const der = derOf(input, label);
  try {
    return fromDer(der, type);
  } catch {
    throw new UserError(`${nameOf(input)} is not ${what}.`);
  }
}

export const loadCertificate = (input: Input): Certificate => load(input, "CERTIFICATE", Certificate, "a certificate");

export const loadRequest = (input: Input): CertificationRequest =>
  load(input, "(NEW )?CERTIFICATE REQUEST", CertificationRequest, "a signing request");

export const loadCrl = (input: Input): CertificateList => load(input, "X509 CRL", CertificateList, "a revocation list");

export const keyInfo = (key: KeyObject): SubjectPublicKeyInfo => fromDer(spkiOf(key), SubjectPublicKeyInfo);

export const keyOf = (info: SubjectPublicKeyInfo): KeyObject => fromSpki(toDer(info));

export const keyIdOf = (info: SubjectPublicKeyInfo): Buffer =>
  createHash("sha1").update(new Uint8Array(info.subjectPublicKey)).digest();

/** The public key in a key, a certificate or a signing request. */
export function loadPublicKey(input: Input, passphrase?: string): KeyObject {
  const info =
    unlessMalformed(() => loadCertificate(input).tbsCertificate.subjectPublicKeyInfo) ??
    unlessMalformed(() => loadRequest(input).certificationRequestInfo.subjectPKInfo);
  const key = info ? keyOf(info) : publicKeyIn(input, passphrase);
  if (!key) throw new UserError(`${nameOf(input)} holds no key, or its passphrase is wrong or missing.`);
  return key;
}

export function requestedExtensions({ certificationRequestInfo }: CertificationRequest): Extension[] {
  const value = certificationRequestInfo.attributes?.find(({ type }) => type === EXTENSION_REQUEST)?.values[0];
  return value ? [...fromDer(value, Extensions)] : [];
}

const RSA = { md5: 4, sha1: 5, sha224: 14, sha256: 11, sha384: 12, sha512: 13 };
const ECDSA = { sha1: "1", sha224: "3.1", sha256: "3.2", sha384: "3.3", sha512: "3.4" };

const SIGNATURES: readonly { oid: string; key: string; digest?: string; name: string }[] = [
  ...Object.entries(RSA).map(([digest, arc]) => {
    return { oid: `1.2.840.113549.1.1.${arc}`, key: "rsa", digest, name: `${digest}WithRSAEncryption` };
  }),
  ...Object.entries(ECDSA).map(([digest, arc]) => {
    return { oid: `1.2.840.10045.4.${arc}`, key: "ec", digest, name: `ecdsa-with-${digest.toUpperCase()}` };
  }),
  { oid: "1.3.101.112", key: "ed25519", name: "ed25519" },
  { oid: "1.3.101.113", key: "ed448", name: "ed448" },
];

const signatureOf = ({ algorithm }: AlgorithmIdentifier): (typeof SIGNATURES)[number] | undefined =>
  SIGNATURES.find(({ oid }) => oid === algorithm);

export const algorithmName = (id: AlgorithmIdentifier): string => signatureOf(id)?.name ?? id.algorithm;

export const digestOf = (id: AlgorithmIdentifier): string | undefined => signatureOf(id)?.digest;

export function algorithmFor({ asymmetricKeyType: type }: KeyObject, digest = "sha256"): AlgorithmIdentifier {
  const found = SIGNATURES.find((one) => one.key === type && (one.digest ?? digest) === digest);
  if (!found) throw new UserError(`A key of the type ${type} cannot sign with ${digest}.`);
  return new AlgorithmIdentifier({ algorithm: found.oid, parameters: type === "rsa" ? null : undefined });
}

export const signed = (structure: unknown, id: AlgorithmIdentifier, key: KeyObject): ArrayBuffer =>
  toArrayBuffer(sign(digestOf(id), toDer(structure), key));

function holds(raw: ArrayBuffer | undefined, id: AlgorithmIdentifier, signature: ArrayBuffer, key: KeyObject): boolean {
  if (!raw || signatureOf(id)?.key !== key.asymmetricKeyType) return false;
  return verify(digestOf(id), new Uint8Array(raw), key, new Uint8Array(signature));
}

export const certificateIsSignedBy = (input: Input, key: KeyObject): boolean =>
  new X509Certificate(derOf(input, "CERTIFICATE")).verify(key);

export const crlIsSignedBy = (crl: CertificateList, key: KeyObject): boolean =>
  holds(crl.tbsCertListRaw, crl.signatureAlgorithm, crl.signature, key);

export function requestIsSigned(request: CertificationRequest): boolean {
  const key = keyOf(request.certificationRequestInfo.subjectPKInfo);
  return holds(request.certificationRequestInfoRaw, request.signatureAlgorithm, request.signature, key);
}

/** The content of an INTEGER that is not negative. */
export function integerBytes(number: bigint): ArrayBuffer {
  const hex = number.toString(16);
  return toArrayBuffer(Buffer.from(hex.length % 2 ? `0${hex}` : hex.replace(/^[89a-f]/, "00$&"), "hex"));
}

export const serialText = (bytes: ArrayBuffer): string => hexPairs(bytes).replace(/^(00:)+/, "");

export const timeText = (time: Date): string => time.toISOString().slice(0, 19).replace("T", " ");

export const inDays = (days: number): Date => new Date(Date.now() + days * 86_400_000);
