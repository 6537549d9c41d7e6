// The arguments of Salt's two x509 modules, in one table. Both spellings are always taken.
import {
  type Arg,
  anyValue,
  type Bound,
  dict,
  flag,
  integer,
  kind,
  listOf,
  number,
  oneOf,
  optional,
  readAs,
  secret,
  text,
  unsupported,
} from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { lookup } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { int, isInt, truthy, type Value } from "../../../shared/values/value.ts";

/** The option `features: {x509_v2: true}` chooses the shape of results, as it chooses the module in Salt. */
export const isV2 = ({ config }: Context): boolean => truthy(lookup(config.written, "features:x509_v2"));

export const NAME_ALIASES: Readonly<Record<string, string>> = {
  commonName: "CN",
  countryName: "C",
  stateOrProvinceName: "ST",
  SP: "ST",
  localityName: "L",
  streetAddress: "STREET",
  organizationName: "O",
  organizationUnitName: "OU",
  organizationalUnitName: "OU",
  Email: "MAIL",
  emailAddress: "MAIL",
  surname: "SN",
  givenName: "GN",
  serialNumber: "SERIALNUMBER",
};

export const aliases = {
  ...NAME_ALIASES,
  algorithm: "digest",
  "X509v3 Basic Constraints": "basicConstraints",
  "X509v3 Key Usage": "keyUsage",
  "X509v3 Extended Key Usage": "extendedKeyUsage",
  "X509v3 Subject Key Identifier": "subjectKeyIdentifier",
  "X509v3 Authority Key Identifier": "authorityKeyIdentifier",
  "X509v3 Subject Alternative Name": "subjectAltName",
  "X509v3 Issuer Alternative Name": "issuerAltName",
  "X509v3 CRL Distribution Points": "crlDistributionPoints",
  "X509v3 Certificate Policies": "certificatePolicies",
  "X509v3 Name Constraints": "nameConstraints",
  "Authority Information Access": "authorityInfoAccess",
  "Netscape Comment": "nsComment",
  "Netscape Certificate Type": "nsCertType",
};

export const given = (what: string): Arg<string> => text(`${what}: a path, or PEM text.`);
export const passphrase = optional(secret(text("The key's passphrase.")));
export const encoding = optional(oneOf(["pem", "der"], "The file's form."), "pem");
export const digest = optional(
  kind("one of sha1, sha224, sha256, sha384, sha512", (value) =>
    /^sha(1|224|256|384|512)$/i.exec(str(value) || "sha256")?.[0].toLowerCase(),
  )("The signature's hash. Default sha256."),
);

export const time = kind("a time in UTC, such as 2030-01-31 12:00:00", (value) => {
  const written = str(value);
  // A day that the month lacks would roll over into the next.
  return timeOf(written).toJSON() === `${written.replace(" ", "T")}.000Z` && written.includes(" ")
    ? written
    : undefined;
});

export const timeOf = (written: string): Date => new Date(`${written.replace(" ", "T")}Z`);

export const serial = kind("a number, or hexadecimal text", (value) => {
  if (isInt(value)) return value > 0 ? value : undefined;
  const hex = readAs(text(), value)?.replaceAll(":", "") ?? "";
  return /^[\da-f]+$/i.test(hex) ? int(BigInt(`0x${hex}`)) : undefined;
});

const part = (doc: string): Arg<string | undefined> => optional(text(`The subject's ${doc}.`));
const extension = (example: string): Arg<Value | undefined> =>
  optional(kind("text, a list or a mapping", (value) => value)(`The extension, such as \`${example}\`.`));

export const subjectArguments = {
  subject: optional(
    kind("a name", (value) => value)("The whole subject: RFC 4514 text, a list of parts or a mapping."),
  ),
  CN: part("common name"),
  C: part("country"),
  ST: part("state or province"),
  L: part("locality"),
  STREET: part("street"),
  O: part("organization"),
  OU: part("organizational unit"),
  MAIL: part("e-mail address"),
  SN: part("surname"),
  GN: part("given name"),
  UID: part("user id"),
  SERIALNUMBER: part("serial number"),
};

export const extensionArguments = {
  basicConstraints: extension("critical, CA:true, pathlen:1"),
  keyUsage: extension("critical, digitalSignature, keyEncipherment"),
  extendedKeyUsage: extension("serverAuth, clientAuth"),
  subjectKeyIdentifier: extension("hash"),
  authorityKeyIdentifier: extension("keyid, issuer:always"),
  subjectAltName: extension("DNS:example.com, IP:192.0.2.1"),
  issuerAltName: extension("issuer:copy"),
  authorityInfoAccess: extension("OCSP;URI:http://ocsp.example.com/"),
  crlDistributionPoints: extension("URI:http://example.com/ca.crl"),
  certificatePolicies: extension("1.2.3.4"),
  policyConstraints: extension("requireExplicitPolicy:3"),
  inhibitAnyPolicy: extension("1"),
  nameConstraints: extension("critical, permitted;DNS:example.com"),
  noCheck: optional(anyValue("The extension that exempts an OCSP responder from checks.")),
  tlsfeature: extension("status_request"),
  nsComment: extension("Made by Saltern"),
  nsCertType: extension("server"),
};

/** What a minion may ask of a CA. None of it is ever a path there. */
export const requestArguments = {
  ...subjectArguments,
  ...extensionArguments,
  public_key: optional(secret(given("The subject's public or private key"))),
  csr: optional(given("A signing request, which gives the key, and the subject and extensions that are not set")),
  digest,
  days_valid: optional(number("For how many days it is valid. Default 365.")),
  not_before: optional(time("When it becomes valid. Default: now.")),
  not_after: optional(time("When it ends, in place of `days_valid`.")),
  serial_number: optional(serial("Default: a random one.")),
  serial_bits: optional(integer("The size of a random serial number. Default 159.")),
  version: optional(oneOf(["3"], "The version of X.509.")),
};

export const signerArguments = {
  signing_private_key: optional(secret(given("The key that signs"))),
  signing_private_key_passphrase: passphrase,
  signing_cert: optional(given("The CA's certificate, without which it is self-signed")),
};

export const policyArguments = {
  ...requestArguments,
  ...signerArguments,
  copypath: optional(text("A folder in which the signer keeps a copy, named by serial number.")),
  prepend_cn: optional(flag("Start that name with the common name.")),
  minions: optional(text("The minions that may use the policy: a glob, or a compound target.")),
};

const { minions: _ofPoliciesAlone, ...settable } = policyArguments;
const noPkcs12 = unsupported("files are written as PEM or DER.");

export const certificateArguments = {
  ca_server: optional(text("The minion that signs it. The master's option `peer` must allow that.")),
  signing_policy: optional(text("A policy in the signer's `x509_signing_policies`. Its values win.")),
  timeout: optional(number("Seconds to wait for `ca_server`."), 30),
  private_key: optional(secret(given("The subject's private key"))),
  private_key_passphrase: passphrase,
  public_key_passphrase: passphrase,
  ...settable,
  encoding,
  append_certs: optional(listOf(text(), "Certificates to put after it, such as the CA's."), []),
  pkcs12_passphrase: secret(noPkcs12),
  pkcs12_encryption_compat: noPkcs12,
  pkcs12_friendlyname: noPkcs12,
};

export const csrArguments = {
  private_key: secret(given("The subject's private key")),
  private_key_passphrase: passphrase,
  digest,
  encoding,
  ...subjectArguments,
  ...extensionArguments,
};

export const csrAliases = { ...aliases, public_key: "private_key", public_key_passphrase: "private_key_passphrase" };

export const keyArguments = {
  keysize: optional(integer("In bits. Default 2048 for rsa, 256 for ec.")),
  passphrase,
  cipher: optional(
    oneOf(
      ["aes_128_cbc", "aes_192_cbc", "aes_256_cbc", "des_ede3_cbc"],
      "What the passphrase encrypts it with. Default aes_256_cbc.",
    ),
  ),
  verbose: optional(flag("Accepted and unused: making a key prints nothing.")),
  algo: optional(oneOf(["rsa", "ec", "ed25519", "ed448"], "The kind of key."), "rsa"),
  encoding,
  pkcs12_encryption_compat: noPkcs12,
};

export const crlArguments = {
  ...signerArguments,
  signing_private_key: secret(given("The CA's key")),
  signing_cert: given("The CA's certificate"),
  revoked: optional(
    listOf(
      anyValue(),
      "Each with `certificate` or `serial_number`, and maybe `not_after`, `revocation_date`, `reason`.",
    ),
    [],
  ),
  include_expired: optional(flag("Also list certificates that have expired."), false),
  days_valid: optional(number("Days until the next list is due."), 100),
  digest,
  encoding,
  extensions: optional(dict("`cRLNumber` (a number, or `auto`), `authorityKeyIdentifier` and `issuerAltName`.")),
};

export type Policy = Partial<Bound<typeof policyArguments>>;
export type CertificateSpec = Bound<typeof certificateArguments>;

/** The fields of `from` that a table names, and that are set. */
export const pick = <From extends object>(table: object, from: From): Partial<From> =>
  Object.fromEntries(
    Object.entries(from).filter(([name, value]) => Object.hasOwn(table, name) && value !== undefined),
  ) as Partial<From>;
