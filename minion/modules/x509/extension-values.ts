// The values of extensions: from OpenSSL's text, or x509_v2's lists and mappings, to ASN.1.
import { BitString } from "@peculiar/asn1-schema";
import * as asn from "@peculiar/asn1-x509";
import { UserError } from "../../../shared/errors.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, isDict, type Value } from "../../../shared/values/value.ts";
import { fromDer, integerBytes, keyIdOf, toArrayBuffer, toDer } from "./asn.ts";
import { isOid, parseGeneralName } from "./names.ts";

export interface Parties {
  readonly subjectKey: asn.SubjectPublicKeyInfo;
  /** The subject's key identifier, where it is to stay as it was. */
  readonly keyId?: Buffer;
  /** Absent in a signing request. */
  readonly issuer?: asn.TBSCertificate;
}

/** An extension's items, less `critical`. A mapping's entries are mappings of one key. */
export type Items = readonly Value[];

export const KEY_USAGES = Object.entries({
  digitalSignature: "Digital Signature",
  nonRepudiation: "Non Repudiation",
  keyEncipherment: "Key Encipherment",
  dataEncipherment: "Data Encipherment",
  keyAgreement: "Key Agreement",
  keyCertSign: "Certificate Sign",
  cRLSign: "CRL Sign",
  encipherOnly: "Encipher Only",
  decipherOnly: "Decipher Only",
});

export const PURPOSES: readonly (readonly [oid: string, name: string, description: string])[] = [
  ["1.3.6.1.5.5.7.3.1", "serverAuth", "TLS Web Server Authentication"],
  ["1.3.6.1.5.5.7.3.2", "clientAuth", "TLS Web Client Authentication"],
  ["1.3.6.1.5.5.7.3.3", "codeSigning", "Code Signing"],
  ["1.3.6.1.5.5.7.3.4", "emailProtection", "E-mail Protection"],
  ["1.3.6.1.5.5.7.3.8", "timeStamping", "Time Stamping"],
  ["1.3.6.1.5.5.7.3.9", "OCSPSigning", "OCSP Signing"],
  ["1.3.6.1.5.5.7.3.17", "ipsecIKE", "ipsec Internet Key Exchange"],
  ["1.3.6.1.4.1.311.20.2.2", "msSmartcardLogin", "Microsoft Smartcard Login"],
  ["1.3.6.1.5.2.3.5", "pkInitKDC", "Signing KDC Response"],
  ["2.5.29.37.0", "anyExtendedKeyUsage", "Any Extended Key Usage"],
];

const CERTIFICATE_TYPES = "client server email objsign reserved sslCA emailCA objCA".split(" ");
const POINT_REASONS =
  "unused keyCompromise CACompromise affiliationChanged superseded cessationOfOperation certificateHold privilegeWithdrawn AACompromise";

const wordsOf = (items: Items): string[] =>
  items.flatMap((item) =>
    isDict(item) ? [...item].flatMap(([key, all]) => asList(all).map((one) => `${str(key)}:${str(one)}`)) : str(item),
  );

/** Of `name:value` and `name;value` items. */
const pairsOf = (items: Items): [name: string, value: string][] =>
  wordsOf(items).map((word) => {
    const [, name = "", value = ""] = /^([^:;]*)[:;]?(.*)$/s.exec(word) ?? [];
    return [name.trim(), value.trim()];
  });

/** The place of a word among those that are allowed, whatever its case. */
export function placeOf(word: string, allowed: readonly string[]): number {
  const place = allowed.findIndex((one) => one.toLowerCase() === word.toLowerCase());
  if (place < 0) throw new UserError(`'${word}' is not one of ${allowed.join(", ")}.${didYouMean(word, allowed)}`);
  return place;
}

function settings(items: Items, names: readonly string[]): (string | undefined)[] {
  const found = new Map(pairsOf(items).map(([name, value]) => [placeOf(name, names), value]));
  return names.map((_name, place) => found.get(place));
}

function count(word: string): number {
  if (!/^\d{1,9}$/.test(word)) throw new UserError(`'${word}' is not a whole number.`);
  return Number(word);
}

const countBytes = (word?: string): ArrayBuffer | undefined => (word ? integerBytes(BigInt(count(word))) : undefined);

function oid(word: string): string {
  if (!isOid(word)) throw new UserError(`'${word}' is not an object identifier.`);
  return word;
}

const bitsOf = (items: Items, names: readonly string[]): number =>
  pairsOf(items).reduce((bits, [name, on]) => bits | (Number(!/^false$/i.test(on)) << placeOf(name, names)), 0);

const generalNames = (items: Items): asn.GeneralName[] => wordsOf(items).map(parseGeneralName);

const ia5 = (text: string): Buffer => toDer(new asn.DisplayText({ ia5String: text }));

export function extensionOf<T>(of: asn.TBSCertificate, id: string, type: new () => T): T | undefined {
  const found = of.extensions?.find(({ extnID }) => extnID === id);
  return found && fromDer(found.extnValue.buffer, type);
}

export function statedKeyId(of: asn.TBSCertificate): Buffer | undefined {
  const stated = extensionOf(of, asn.id_ce_subjectKeyIdentifier, asn.SubjectKeyIdentifier);
  return stated && Buffer.from(stated.buffer);
}

function issuerOf({ issuer }: Parties): asn.TBSCertificate {
  if (!issuer) throw new UserError("A signing request has no issuer.");
  return issuer;
}

function distributionPoint(item: Value): asn.DistributionPoint {
  const isFull = isDict(item) && ["fullname", "crlissuer", "reasons", "relativename"].some((key) => item.has(key));
  const fields: Dict = isFull ? item : new Map([["fullname", item]]);
  for (const key of fields.keys()) placeOf(str(key), ["fullname", "crlissuer", "reasons"]);
  const [fullName, cRLIssuer] = ["fullname", "crlissuer"].map((key) =>
    fields.has(key) ? generalNames(asList(fields.get(key))) : undefined,
  );
  const reasons = bitsOf(asList(fields.get("reasons")), POINT_REASONS.split(" "));
  return new asn.DistributionPoint({
    distributionPoint: fullName && new asn.DistributionPointName({ fullName }),
    reasons: reasons ? new asn.Reason(reasons) : undefined,
    cRLIssuer,
  });
}

function policyQualifier(given: Value): asn.PolicyQualifierInfo {
  const qualified = (arc: number, der: Buffer): asn.PolicyQualifierInfo =>
    new asn.PolicyQualifierInfo({ policyQualifierId: `1.3.6.1.5.5.7.2.${arc}`, qualifier: toArrayBuffer(der) });
  if (!isDict(given)) return qualified(1, ia5(str(given)));
  const [organization, explicitText] = ["organization", "text"].map((key) =>
    given.has(key) ? new asn.DisplayText({ utf8String: str(given.get(key) ?? "") }) : undefined,
  );
  const noticeNumbers = wordsOf(asList(given.get("noticeNumbers"))).map(count);
  const noticeRef = organization && new asn.NoticeReference({ organization, noticeNumbers });
  return qualified(2, toDer(new asn.UserNotice({ noticeRef, explicitText })));
}

function policy([id, qualifiers]: readonly [Value, Value]): asn.PolicyInformation {
  const policyQualifiers = qualifiers ? asList(qualifiers).map(policyQualifier) : undefined;
  return new asn.PolicyInformation({ policyIdentifier: oid(str(id)), policyQualifiers });
}

function subtrees(items: Items, side: number): asn.GeneralSubtrees | undefined {
  const bases = pairsOf(items).filter(([name]) => placeOf(name, ["permitted", "excluded"]) === side);
  const trees = bases.map(([, base]) => new asn.GeneralSubtree({ base: parseGeneralName(base) }));
  return trees.length ? new asn.GeneralSubtrees(trees) : undefined;
}

/** Each gives a structure, or its DER. */
export const VALUES: Readonly<Record<string, (items: Items, parties: Parties) => unknown>> = {
  basicConstraints(items) {
    const [ca = "", length] = settings(items, ["CA", "pathlen"]);
    const cA = placeOf(ca, ["false", "true"]) === 1;
    return new asn.BasicConstraints({ cA, pathLenConstraint: length ? count(length) : undefined });
  },
  keyUsage(items) {
    const usages = items.map((item) => KEY_USAGES.find(([, description]) => description === item)?.[0] ?? item);
    return new asn.KeyUsage(bitsOf(usages, Object.keys(Object.fromEntries(KEY_USAGES))));
  },
  extendedKeyUsage(items) {
    const names = PURPOSES.map(([, name]) => name);
    const purpose = (word: string): string | undefined =>
      (PURPOSES.find(([, , description]) => description === word) ?? PURPOSES[placeOf(word, names)])?.[0];
    return new asn.ExtendedKeyUsage(wordsOf(items).map((word) => (isOid(word) ? word : (purpose(word) ?? word))));
  },
  subjectKeyIdentifier(items, { subjectKey, keyId }) {
    const word = wordsOf(items).join("").replaceAll(":", "");
    if (word === "hash") return new asn.SubjectKeyIdentifier(keyId ?? keyIdOf(subjectKey));
    if (!/^([\da-f]{2})+$/i.test(word)) throw new UserError("It must be `hash`, or hexadecimal bytes.");
    return new asn.SubjectKeyIdentifier(Buffer.from(word, "hex"));
  },
  authorityKeyIdentifier(items, parties) {
    const [keyid, named] = settings(items, ["keyid", "issuer"]);
    const issuer = issuerOf(parties);
    const keyIdentifier = new asn.KeyIdentifier(statedKeyId(issuer) ?? keyIdOf(issuer.subjectPublicKeyInfo));
    const byName = {
      authorityCertIssuer: [new asn.GeneralName({ directoryName: issuer.issuer })],
      authorityCertSerialNumber: issuer.serialNumber,
    };
    if (keyid === undefined) return new asn.AuthorityKeyIdentifier(byName);
    return new asn.AuthorityKeyIdentifier({ keyIdentifier, ...(named === "always" && byName) });
  },
  subjectAltName: (items) => new asn.GeneralNames(generalNames(items)),
  issuerAltName(items, parties) {
    const copied = (): asn.GeneralName[] => [
      ...(extensionOf(issuerOf(parties), asn.id_ce_subjectAltName, asn.GeneralNames) ?? []),
    ];
    const names = wordsOf(items).flatMap((word) => (word === "issuer:copy" ? copied() : parseGeneralName(word)));
    if (!names.length) throw new UserError("The issuer has no names to copy.");
    return new asn.GeneralNames(names);
  },
  authorityInfoAccess: (items) =>
    new asn.AuthorityInfoAccessSyntax(
      pairsOf(items).map(([method, location]) => {
        const accessMethod = isOid(method) ? method : `1.3.6.1.5.5.7.48.${placeOf(method, ["OCSP", "caIssuers"]) + 1}`;
        return new asn.AccessDescription({ accessMethod, accessLocation: parseGeneralName(location) });
      }),
    ),
  crlDistributionPoints: (items) => new asn.CRLDistributionPoints(items.map(distributionPoint)),
  certificatePolicies: (items) =>
    new asn.CertificatePolicies(items.flatMap((item) => (isDict(item) ? [...item].map(policy) : policy([item, null])))),
  policyConstraints(items) {
    const counts = settings(items, ["requireExplicitPolicy", "inhibitPolicyMapping"]).map(countBytes);
    return new asn.PolicyConstraints({ requireExplicitPolicy: counts[0], inhibitPolicyMapping: counts[1] });
  },
  inhibitAnyPolicy: (items) => new asn.InhibitAnyPolicy(countBytes(wordsOf(items).join())),
  nameConstraints: (items) =>
    new asn.NameConstraints({ permittedSubtrees: subtrees(items, 0), excludedSubtrees: subtrees(items, 1) }),
  noCheck: () => Buffer.from([5, 0]),
  tlsfeature(items) {
    const features = wordsOf(items).map((word) => (placeOf(word, ["status_request", "status_request_v2"]) ? 17 : 5));
    const integers = [...new Set(features)].flatMap((feature) => [2, 1, feature]);
    return Buffer.from([0x30, integers.length, ...integers]);
  },
  nsComment: (items) => ia5(wordsOf(items).join(", ")),
  nsCertType: (items) => new BitString(bitsOf(items, CERTIFICATE_TYPES)),
  cRLNumber: (items) => new asn.CRLNumber(count(wordsOf(items).join())),
};
