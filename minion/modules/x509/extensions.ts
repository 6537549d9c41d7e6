import { OctetString } from "@peculiar/asn1-schema";
import { Extension } from "@peculiar/asn1-x509";
import { messageOf, UserError } from "../../../shared/errors.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Data, isDict, isList, truthy, type Value } from "../../../shared/values/value.ts";
import { toDer } from "./asn.ts";
import { type Items, type Parties, VALUES } from "./extension-values.ts";

const OIDS: Readonly<Record<string, string>> = {
  basicConstraints: "2.5.29.19",
  keyUsage: "2.5.29.15",
  extendedKeyUsage: "2.5.29.37",
  subjectKeyIdentifier: "2.5.29.14",
  authorityKeyIdentifier: "2.5.29.35",
  subjectAltName: "2.5.29.17",
  issuerAltName: "2.5.29.18",
  authorityInfoAccess: "1.3.6.1.5.5.7.1.1",
  crlDistributionPoints: "2.5.29.31",
  certificatePolicies: "2.5.29.32",
  policyConstraints: "2.5.29.36",
  inhibitAnyPolicy: "2.5.29.54",
  nameConstraints: "2.5.29.30",
  noCheck: "1.3.6.1.5.5.7.48.1.5",
  tlsfeature: "1.3.6.1.5.5.7.1.24",
  nsComment: "2.16.840.1.113730.1.13",
  nsCertType: "2.16.840.1.113730.1.1",
  cRLNumber: "2.5.29.20",
  CRLReason: "2.5.29.21",
};

export const extensionName = ({ extnID }: Extension): string =>
  Object.keys(OIDS).find((name) => OIDS[name] === extnID) ?? extnID;

export const wrap = (name: string, value: unknown, critical = false): Extension =>
  new Extension({
    extnID: OIDS[name],
    critical,
    extnValue: new OctetString(value instanceof Uint8Array ? value : toDer(value)),
  });

function itemsOf(written: Value): { critical: boolean; items: Items } {
  if (isDict(written)) {
    const entries = [...written].filter(([key]) => key !== "critical");
    return { critical: truthy(written.get("critical")), items: entries.map((entry) => new Map([entry])) };
  }
  const words = (): string[] =>
    str(written)
      .replace(/^\s*critical\s/, "critical,")
      .split(",");
  const all = isList(written) ? written : words().flatMap((word) => word.trim() || []);
  return { critical: all.includes("critical"), items: all.filter((item) => item !== "critical") };
}

export function buildExtension(name: string, written: Value, parties: Parties): Extension {
  const { critical, items } = itemsOf(written);
  try {
    if (!items.length && name !== "noCheck") throw new UserError("It is empty.");
    return wrap(name, VALUES[name]?.(items, parties), critical);
  } catch (error) {
    throw new UserError(`${name}: ${messageOf(error)}`);
  }
}

/** The names that two tables differ in, or undefined if there are none. */
export function differences(has: ReadonlyMap<string, string>, wants: ReadonlyMap<string, string>): Data {
  const added = [...wants.keys()].filter((name) => !has.has(name));
  const changed = [...wants.keys()].filter((name) => has.has(name) && has.get(name) !== wants.get(name));
  const removed = [...has.keys()].filter((name) => !wants.has(name));
  return added.length + changed.length + removed.length ? { added, changed, removed } : undefined;
}

const index = (extensions: readonly Extension[] = []): Map<string, string> =>
  new Map([...extensions].map((one) => [extensionName(one), toDer(one).toString("hex")]));

export const extensionChanges = (current?: readonly Extension[], wanted?: readonly Extension[]): Data =>
  differences(index(current), index(wanted));
