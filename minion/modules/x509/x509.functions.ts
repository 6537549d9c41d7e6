// The functions that only read.
import { number, optional, secret, text, unsupported } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { expandGlob } from "../../../shared/host/glob.ts";
import type { Data } from "../../../shared/values/value.ts";
import { statOf } from "../file/paths.ts";
import { certificateArguments, given, isV2, passphrase } from "./arguments.ts";
import { certificateIsSignedBy, crlIsSignedBy, inDays, loadCertificate, loadCrl, loadPublicKey } from "./asn.ts";
import { describeCertificate, describeCrl, describeRequest } from "./describe.ts";
import { loadPrivateKey, sizeOf, spkiOf } from "./keys.ts";
import { partsOf } from "./names.ts";
import { blockOf, isPem, toPem, unlessMalformed } from "./pem.ts";
import { publicPart } from "./policy.ts";
import { policyOf } from "./signer.ts";

const effect = "reads";
const certificate = given("The certificate");
const glob_path = text("A glob of files. Those that hold something else are left out.");
const private_key = secret(given("The private key"));

const eachFile = (glob: string, read: (file: string) => Data): Data =>
  Object.fromEntries(expandGlob(glob).map((file) => [file, unlessMalformed(() => read(file))]));

export const read_certificate = defineFunction({
  summary: "A certificate's fields.",
  notes: "With the option `features: {x509_v2: true}`, results have the shape of Salt's x509_v2.",
  effect,
  args: { certificate },
  run: (args, context) => describeCertificate(args.certificate, isV2(context)),
});

export const read_certificates = defineFunction({
  summary: "The fields of many certificates, by path.",
  effect,
  args: { glob_path },
  run: (args, context) => eachFile(args.glob_path, (file) => describeCertificate(file, isV2(context))),
});

export const read_csr = defineFunction({
  summary: "A signing request's fields.",
  effect,
  args: { csr: given("The request") },
  run: ({ csr }, context) => describeRequest(csr, isV2(context)),
});

export const read_crl = defineFunction({
  summary: "A revocation list's fields.",
  effect,
  args: { crl: given("The list") },
  run: ({ crl }, context) => describeCrl(crl, isV2(context)),
});

export const get_pem_entry = defineFunction({
  summary: "The first PEM entry of a file or text, in its usual layout.",
  effect,
  args: { text: secret(given("The entries")), pem_type: optional(text("A regular expression for the entry's type.")) },
  run: (args) => blockOf(args.text, args.pem_type).pem,
});

export const get_pem_entries = defineFunction({
  summary: "The first PEM entry of many files, by path.",
  effect,
  args: { glob_path },
  run: (args) => eachFile(args.glob_path, (file) => blockOf(file).pem),
});

export const get_public_key = defineFunction({
  summary: "The public key of a key, certificate or signing request, as PEM.",
  effect,
  args: { key: secret(given("What holds it")), passphrase, asObj: unsupported("there are no Python objects here.") },
  run: (args) => toPem("PUBLIC KEY", spkiOf(loadPublicKey(args.key, args.passphrase))),
});

export const get_private_key_size = defineFunction({
  summary: "A private key's size in bits.",
  effect,
  args: { private_key, passphrase },
  run: (args) => sizeOf(loadPrivateKey(args.private_key, args.passphrase)),
});

export const get_signing_policy = defineFunction({
  summary: "A signing policy, without its key.",
  effect,
  args: {
    signing_policy: text("Its name."),
    ca_server: certificateArguments.ca_server,
    timeout: certificateArguments.timeout,
  },
  aliases: { signing_policy_name: "signing_policy" },
  run: async (args, context) => publicPart(await policyOf(context, args)),
});

export const verify_private_key = defineFunction({
  summary: "Whether a private key belongs to a public key, certificate or signing request.",
  effect,
  args: { private_key, public_key: secret(given("What holds the public key")), passphrase },
  run: (args) =>
    spkiOf(loadPrivateKey(args.private_key, args.passphrase)).equals(spkiOf(loadPublicKey(args.public_key))),
});

export const verify_signature = defineFunction({
  summary: "Whether a key signed a certificate.",
  effect,
  args: {
    certificate,
    signing_pub_key: optional(secret(given("The signer's key or certificate, by default the certificate's own"))),
    signing_pub_key_passphrase: passphrase,
  },
  run(args) {
    loadCertificate(args.certificate);
    const key = loadPublicKey(args.signing_pub_key ?? args.certificate, args.signing_pub_key_passphrase);
    return certificateIsSignedBy(args.certificate, key);
  },
});

export const verify_crl = defineFunction({
  summary: "Whether a CA signed a revocation list.",
  effect,
  args: { crl: given("The list"), cert: given("The CA's certificate") },
  run: ({ crl, cert }) => crlIsSignedBy(loadCrl(crl), loadPublicKey(cert)),
});

const endsWithin = (input: string, days: number): boolean =>
  loadCertificate(input).tbsCertificate.validity.notAfter.getTime() <= inDays(days);

/** Salt answers for a file that is not there with an empty mapping, which guards lean on. */
function verdict(input: string, fields: () => Record<string, Data>): Data {
  const isText = isPem(input);
  if (!isText && !statOf(input)?.isFile()) return {};
  const cn = new Map(partsOf(loadCertificate(input).tbsCertificate.subject)).get("CN");
  return { path: isText ? undefined : input, cn, ...fields() };
}

export const expires = defineFunction({
  summary: "Whether a certificate ends within some days.",
  effect,
  args: { certificate, days: optional(number("How many."), 0) },
  run: (args) => endsWithin(args.certificate, args.days),
});

export const expired = defineFunction({
  summary: "A certificate's name, and whether it has ended.",
  effect,
  args: { certificate },
  run: (args) => verdict(args.certificate, () => ({ expired: endsWithin(args.certificate, 0) })),
});

export const will_expire = defineFunction({
  summary: "A certificate's name, and whether it ends within some days.",
  effect,
  args: { certificate, days: number("How many.") },
  run: ({ certificate: input, days }) =>
    verdict(input, () => ({ check_days: days, will_expire: endsWithin(input, days) })),
});
