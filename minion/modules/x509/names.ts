// Distinguished names, and the general names of subjectAltName and its kin.
import { createHash } from "node:crypto";
import { isIP } from "node:net";
import { domainToASCII } from "node:url";
import {
  AttributeTypeAndValue,
  AttributeValue,
  GeneralName,
  Name,
  RelativeDistinguishedName,
} from "@peculiar/asn1-x509";
import ipaddr from "ipaddr.js";
import { UserError } from "../../../shared/errors.ts";
import { str } from "../../../shared/values/repr.ts";
import { isDict, isList, type Value } from "../../../shared/values/value.ts";
import { NAME_ALIASES } from "./arguments.ts";
import { toDer } from "./asn.ts";
import { hexPairs } from "./pem.ts";

/** In the order in which they make a name. */
const ATTRIBUTES = new Map(
  Object.entries({
    C: "2.5.4.6",
    ST: "2.5.4.8",
    L: "2.5.4.7",
    STREET: "2.5.4.9",
    O: "2.5.4.10",
    OU: "2.5.4.11",
    CN: "2.5.4.3",
    MAIL: "1.2.840.113549.1.9.1",
    SN: "2.5.4.4",
    GN: "2.5.4.42",
    UID: "0.9.2342.19200300.100.1.1",
    SERIALNUMBER: "2.5.4.5",
    DC: "0.9.2342.19200300.100.1.25",
  }),
);

export const ATTRIBUTE_NAMES = [...ATTRIBUTES.keys()];

export const isOid = (text: string): boolean => /^[0-2](\.\d+)+$/.test(text);

const labelOf = (oid: string): string => ATTRIBUTE_NAMES.find((name) => ATTRIBUTES.get(name) === oid) ?? oid;

function ascii(text: string, what: string): string {
  if (/^[ -~]+$/.test(text)) return text;
  throw new UserError(`${what} must be ASCII text, not '${text}'.`);
}

function attribute(written: string, text: string): AttributeTypeAndValue {
  const label = NAME_ALIASES[written] ?? written;
  const type = ATTRIBUTES.get(label) ?? label;
  if (!isOid(type)) throw new UserError(`A name has no part '${written}'. There are ${ATTRIBUTE_NAMES.join(", ")}.`);
  if (label === "C" && text.length !== 2) throw new UserError(`C must be a country's two letters, not '${text}'.`);
  const form = { C: "printableString", SERIALNUMBER: "printableString", MAIL: "ia5String", DC: "ia5String" }[label];
  const value = new AttributeValue(form ? { [form]: ascii(text, label) } : { utf8String: text });
  return new AttributeTypeAndValue({ type, value });
}

function parsePart(part: string): RelativeDistinguishedName {
  const attributes = (part.match(/(?:\\.|[^+\\])+/g) ?? []).map((pair) => {
    const [, label = pair, text = ""] = /^\s*([^=]+?)\s*=(.*)$/.exec(pair) ?? [];
    const bytes = (run: string): string => Buffer.from(run.replaceAll("\\", ""), "hex").toString();
    return attribute(
      label,
      text.replace(/((?:\\[\da-f]{2})+)|\\(.)/gi, (_whole, run, one) => one ?? bytes(run)),
    );
  });
  return new RelativeDistinguishedName(attributes);
}

/** From RFC 4514's text, which starts at the last part; from a list of parts; or from a mapping. */
export function parseName(written: Value): Name {
  if (isList(written)) return new Name(written.map((part) => parsePart(str(part))));
  if (!isDict(written)) return new Name((str(written).match(/(?:\\.|[^,\\])+/g) ?? []).map(parsePart).reverse());
  const rank = ({ type }: AttributeTypeAndValue): number => ATTRIBUTE_NAMES.indexOf(labelOf(type));
  const attributes = [...written].map(([label, text]) => attribute(str(label), str(text)));
  return new Name(attributes.sort((a, b) => rank(a) - rank(b)).map((one) => new RelativeDistinguishedName([one])));
}

export const partsOf = (name: Name): [label: string, text: string][] =>
  [...name].flatMap((part) => [...part].map(({ type, value }): [string, string] => [labelOf(type), value.toString()]));

export const nameText = (name: Name): string =>
  partsOf(name)
    .map(([label, text]) => `${label}=${text.replace(/["+,;<>\\]|^[ #]| $/g, "\\$&")}`)
    .reverse()
    .join(",");

/** The order does not count: Salt's two modules differ in it, and neither's certificates should be issued again. */
export const sameName = (a: Name, b: Name): boolean =>
  JSON.stringify(partsOf(a).sort()) === JSON.stringify(partsOf(b).sort());

/** OpenSSL's `-subject_hash`. */
export function nameHash(name: Name): string {
  const hash = createHash("sha1");
  for (const part of name) {
    const canonical = [...part].map(({ type, value }) => {
      const text = value.toString().trim().replace(/\s+/g, " ");
      const utf8String = text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
      return new AttributeTypeAndValue({ type, value: new AttributeValue({ utf8String }) });
    });
    hash.update(toDer(new RelativeDistinguishedName(canonical)));
  }
  return hexPairs(hash.digest().subarray(0, 4).reverse());
}

function address(text: string): string {
  const [host = "", mask] = text.split("/");
  const prefix = mask && isIP(mask) ? ipaddr.parse(mask).prefixLengthFromSubnetMask() : mask;
  if (!isIP(host) || !/^\d*$/.test(String(prefix ?? "")) || prefix === null) {
    throw new UserError(`'${text}' is not an IP address.`);
  }
  return ipaddr.parse(host).toNormalizedString() + (prefix === undefined ? "" : `/${prefix}`);
}

const punycode = (domain: string): string =>
  domain.replace(/[^.]*[^ -~][^.]*/g, (label) => domainToASCII(label) || label);

/** From `DNS:example.com` and the like. */
export function parseGeneralName(written: string): GeneralName {
  const [, type = "", text = ""] = /^\s*([^:]+?)\s*:\s*(.*?)\s*$/s.exec(written) ?? [];
  switch (type.toLowerCase()) {
    case "dns":
      return new GeneralName({ dNSName: ascii(punycode(text), "A DNS name") });
    case "ip":
    case "ip address":
      return new GeneralName({ iPAddress: address(text) });
    case "email":
    case "mail":
      return new GeneralName({ rfc822Name: ascii(text.replace(/[^@]*$/, punycode), "An address") });
    case "uri":
      return new GeneralName({ uniformResourceIdentifier: ascii(text, "A URI") });
    case "dirname":
      return new GeneralName({ directoryName: parseName(text) });
    default:
      if (type.toLowerCase() === "rid" && isOid(text)) return new GeneralName({ registeredID: text });
      throw new UserError(`'${written}' must start with DNS:, IP:, email:, URI:, RID: or dirName:.`);
  }
}

/** As OpenSSL spells it, or as x509_v2 does. */
export function generalNameText(name: GeneralName, isV2: boolean): string {
  const spellings: [old: string, v2: string, text: string | undefined][] = [
    ["DNS", "DNS", name.dNSName],
    ["IP Address", "IP", name.iPAddress],
    ["email", "mail", name.rfc822Name],
    ["URI", "URI", name.uniformResourceIdentifier],
    ["Registered ID", "RID", name.registeredID],
    ["DirName", "dirName", name.directoryName && nameText(name.directoryName)],
  ];
  const [old, v2, text] = spellings.find((one) => one[2] !== undefined) ?? ["othername", "otherName", "<unsupported>"];
  return `${isV2 ? v2 : old}:${text}`;
}
