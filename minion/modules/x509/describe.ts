// What the `read_*` functions give, in the shape of Salt's older module or of x509_v2.
import { createHash } from "node:crypto";
import * as asn from "@peculiar/asn1-x509";
import type { Data } from "../../../shared/values/value.ts";
import {
  algorithmName,
  fromDer,
  keyIdOf,
  keyOf,
  loadCertificate,
  loadCrl,
  loadRequest,
  requestedExtensions,
  serialText,
  timeText,
  toDer,
} from "./asn.ts";
import { KEY_USAGES, PURPOSES } from "./extension-values.ts";
import { extensionName } from "./extensions.ts";
import { sizeOf } from "./keys.ts";
import { generalNameText, nameHash, nameText, partsOf } from "./names.ts";
import { derOf, hexPairs, type Input, toPem } from "./pem.ts";

type Fields = Record<string, Data>;
type View = (der: ArrayBuffer, isV2: boolean) => [text: string, fields: Fields];

const names: View = (der, isV2) => {
  const value = [...fromDer(der, asn.GeneralNames)].map((name) => generalNameText(name, isV2));
  return [value.join(", "), { value }];
};

const single = (value: string | number): ReturnType<View> => [String(value), { value }];

const VIEWS: Readonly<Record<string, View>> = {
  basicConstraints(der) {
    const { cA: ca, pathLenConstraint: pathlen = null } = fromDer(der, asn.BasicConstraints);
    return [`CA:${ca ? "TRUE" : "FALSE"}${pathlen === null ? "" : `, pathlen:${pathlen}`}`, { ca, pathlen }];
  },
  keyUsage(der) {
    const bits = fromDer(der, asn.KeyUsage).toNumber();
    const has = (place: number): boolean => (bits & (1 << place)) !== 0;
    const text = KEY_USAGES.flatMap(([, description], place) => (has(place) ? description : [])).join(", ");
    return [text, Object.fromEntries(KEY_USAGES.map(([name], place) => [name, has(place)]))];
  },
  extendedKeyUsage(der) {
    const purposes = [...fromDer(der, asn.ExtendedKeyUsage)].map(
      (id) => PURPOSES.find(([oid]) => oid === id) ?? [id, id, id],
    );
    return [purposes.map(([, , text]) => text).join(", "), { value: purposes.map(([, name]) => name) }];
  },
  subjectKeyIdentifier: (der) => single(hexPairs(fromDer(der, asn.SubjectKeyIdentifier).buffer)),
  authorityKeyIdentifier(der, isV2) {
    const found = fromDer(der, asn.AuthorityKeyIdentifier);
    const keyid = found.keyIdentifier ? hexPairs(found.keyIdentifier.buffer) : null;
    const issuer = found.authorityCertIssuer?.map((name) => generalNameText(name, isV2)) ?? null;
    const issuer_sn = found.authorityCertSerialNumber ? serialText(found.authorityCertSerialNumber) : null;
    const lines = [keyid && `keyid:${keyid}`, ...(issuer ?? []), issuer_sn && `serial:${issuer_sn}`];
    return [lines.filter(Boolean).join("\n"), { keyid, issuer, issuer_sn }];
  },
  subjectAltName: names,
  issuerAltName: names,
  nsComment: (der) => single(fromDer(der, asn.DisplayText).toString()),
  cRLNumber: (der) => single(fromDer(der, asn.CRLNumber).value),
  CRLReason: (der) => single(fromDer(der, asn.CRLReason).toString()),
};

/** An extension that has no view is shown as its bytes. */
function describeExtensions(extensions: readonly asn.Extension[] = [], isV2 = false): Fields {
  const entries = [...extensions].map((extension) => {
    const { critical, extnValue } = extension;
    const name = extensionName(extension);
    const [text, fields] = VIEWS[name]?.(extnValue.buffer, isV2) ?? single(hexPairs(extnValue.buffer));
    return [name, isV2 ? { critical, ...fields } : `${critical ? "critical " : ""}${text}`];
  });
  return Object.fromEntries(entries);
}

const parts = (name: asn.Name, isV2: boolean): Fields =>
  Object.fromEntries(partsOf(name).map(([label, text]) => [label === "MAIL" && !isV2 ? "emailAddress" : label, text]));

function party(role: "Subject" | "Issuer", name: asn.Name, isV2: boolean): Fields {
  const key = role.toLowerCase();
  if (!isV2) return { [role]: parts(name, false), [`${role} Hash`]: nameHash(name) };
  return { [key]: parts(name, true), [`${key}_hash`]: nameHash(name), [`${key}_str`]: nameText(name) };
}

function keyFields(info: asn.SubjectPublicKeyInfo): Fields {
  const key = keyOf(info);
  return { key_size: sizeOf(key) ?? null, key_type: key.asymmetricKeyType };
}

export function describeCertificate(input: Input, isV2: boolean): Fields {
  const { tbsCertificate: content, signatureAlgorithm } = loadCertificate(input);
  const der = derOf(input, "CERTIFICATE");
  const [md5, sha1, sha256] = ["md5", "sha1", "sha256"].map((hash) => hexPairs(createHash(hash).update(der).digest()));
  const [start, end] = [content.validity.notBefore, content.validity.notAfter].map((time) => timeText(time.getTime()));
  const parties = { ...party("Subject", content.subject, isV2), ...party("Issuer", content.issuer, isV2) };
  const [version, serial] = [content.version + 1, serialText(content.serialNumber)];
  const publicKey = toPem("PUBLIC KEY", toDer(content.subjectPublicKeyInfo));
  const extensions = describeExtensions(content.extensions, isV2);
  if (isV2) {
    return {
      ...{ version, ...keyFields(content.subjectPublicKeyInfo), serial_number: serial },
      ...{ fingerprints: { sha1, sha256, md5 }, ...parties, not_before: start, not_after: end },
      ...{ public_key: publicKey, extensions, signature_algorithm: algorithmName(signatureAlgorithm) },
    };
  }
  return {
    ...{ Version: version, "Key Size": keyFields(content.subjectPublicKeyInfo).key_size, "Serial Number": serial },
    ...{ "SHA-256 Finger Print": sha256, "SHA1 Finger Print": sha1, "MD5 Finger Print": md5, ...parties },
    ...{ "Not Before": start, "Not After": end, "Public Key": publicKey },
    "X509v3 Extensions": content.extensions ? extensions : undefined,
  };
}

export function describeRequest(input: Input, isV2: boolean): Fields {
  const request = loadRequest(input);
  const { subject, subjectPKInfo, version } = request.certificationRequestInfo;
  const [named, hash] = [party("Subject", subject, isV2), keyIdOf(subjectPKInfo)];
  const extensions = describeExtensions(requestedExtensions(request), isV2);
  if (isV2) return { ...keyFields(subjectPKInfo), ...named, public_key_hash: hexPairs(hash), extensions };
  return { Version: version + 1, ...named, "Public Key Hash": hash.toString("hex"), "X509v3 Extensions": extensions };
}

export const listedSerial = (entry: asn.RevokedCertificate): string =>
  serialText(entry.userCertificate).replaceAll(":", "");

export function describeCrl(input: Input, isV2: boolean): Fields {
  const { tbsCertList: list, signatureAlgorithm } = loadCrl(input);
  const [last, next] = [list.thisUpdate, list.nextUpdate].map((time) => (time ? timeText(time.getTime()) : null));
  const [issuer, algorithm] = [parts(list.issuer, isV2), algorithmName(signatureAlgorithm)];
  const revoked = (list.revokedCertificates ?? []).map((entry): [string, Fields] => {
    const date = timeText(entry.revocationDate.getTime());
    const extensions = describeExtensions(entry.crlEntryExtensions, isV2);
    const older = { "Revocation Date": date, "CRL entry extensions": entry.crlEntryExtensions && extensions };
    return [listedSerial(entry), isV2 ? { revocation_date: date, extensions } : older];
  });
  if (isV2) {
    return {
      ...{ issuer, last_update: last, next_update: next, revoked_certificates: new Map(revoked) },
      ...{ extensions: describeExtensions(list.crlExtensions, true), signature_algorithm: algorithm },
    };
  }
  const version = list.version ?? 0;
  return {
    ...{ Version: `${version + 1} (0x${version})`, "Signature Algorithm": algorithm, Issuer: issuer },
    ...{ "Last Update": last, "Next Update": next, "Revoked Certificates": revoked.map((entry) => new Map([entry])) },
  };
}
