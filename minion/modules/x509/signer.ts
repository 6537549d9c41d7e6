// Has a certificate signed: here, or by the minion that `ca_server` names. No private key leaves its machine.
import type { TBSCertificate } from "@peculiar/asn1-x509";
import { UserError } from "../../../shared/errors.ts";
import { type Context, perJob } from "../../../shared/functions/context.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Data, isDict, toDict, type Value } from "../../../shared/values/value.ts";
import { publishCall } from "../publish/publish.ts";
import { type CertificateSpec, type Policy, pick, policyArguments, requestArguments } from "./arguments.ts";
import { loadPublicKey } from "./asn.ts";
import { issue } from "./issue.ts";
import { spkiOf } from "./keys.ts";
import { blocksOf, bytesOf, derOf, encode, encodingOf, toPem } from "./pem.ts";
import { localPolicy, readPolicy, underPolicy } from "./policy.ts";

type Remote = Pick<CertificateSpec, "ca_server" | "signing_policy" | "timeout">;

async function askAuthority(context: Context, remote: Remote, kwargs: Record<string, Data>): Promise<Value> {
  const { ca_server = "", signing_policy, timeout } = remote;
  if (!signing_policy) throw new UserError("ca_server needs a signing_policy.");
  const [reply] = await publishCall(context, {
    ...{ tgt: [ca_server], tgt_type: "list", timeout },
    ...{ function: "x509.sign_remote_certificate", args: [], kwargs: toDict({ signing_policy, ...kwargs }) },
  });
  if (!reply) throw new UserError(`The ca_server ${ca_server} is not a minion, or did not answer within ${timeout} s.`);
  const answer = isDict(reply.value) ? reply.value : toDict({ errors: [reply.value] });
  const errors = asList(answer.get("errors")).map(str);
  if (errors.length) throw new UserError(`The ca_server ${ca_server} refused: ${errors.join(" ")}`);
  return answer.get("data") ?? null;
}

const remotePolicies = perJob(() => new Map<string, Policy>());

export async function policyOf(context: Context, remote: Remote): Promise<Policy> {
  const { ca_server, signing_policy = "" } = remote;
  if (!ca_server) return signing_policy ? localPolicy(context, signing_policy) : {};
  const [known, key] = [remotePolicies(context), JSON.stringify([ca_server, signing_policy])];
  const policy =
    known.get(key) ??
    readPolicy(signing_policy, await askAuthority(context, remote, { get_signing_policy_only: true }));
  known.set(key, policy);
  return policy;
}

/** The user's own part, with the subject's key and the signing request as PEM text. */
export function requestOf(spec: CertificateSpec): Policy {
  const source = spec.private_key ?? spec.public_key;
  if (spec.ca_server && !source && !spec.csr) throw new UserError("ca_server needs private_key, public_key or csr.");
  if (spec.ca_server && spec.copypath) throw new UserError("With ca_server, copypath belongs in the signing policy.");
  const key = source && loadPublicKey(source, spec.private_key_passphrase ?? spec.public_key_passphrase);
  return {
    ...pick(spec.ca_server ? requestArguments : policyArguments, spec),
    public_key: key && toPem("PUBLIC KEY", spkiOf(key)),
    csr: spec.csr && toPem("CERTIFICATE REQUEST", derOf(spec.csr, "(NEW )?CERTIFICATE REQUEST")),
  };
}

export const effectiveSpec = async (context: Context, spec: CertificateSpec): Promise<Policy> =>
  underPolicy(requestOf(spec), await policyOf(context, spec));

/** Gives DER. */
export async function obtain(context: Context, spec: CertificateSpec, current?: TBSCertificate): Promise<Buffer> {
  if (!spec.ca_server) return issue(await effectiveSpec(context, spec), current);
  return derOf(str(await askAuthority(context, spec, { kwargs: { ...requestOf(spec) } })), "CERTIFICATE");
}

export function certificatesIn(bytes: Buffer): Buffer[] {
  if (encodingOf(bytes) === "der") return [bytes];
  return blocksOf(bytes).flatMap(({ type, der }) => (type === "CERTIFICATE" ? [der] : []));
}

export function chainOf({ append_certs, encoding }: CertificateSpec): Buffer[] {
  if (encoding === "der" && append_certs.length) throw new UserError("A DER file holds one certificate, and no chain.");
  return append_certs.flatMap((one) => [derOf(one, "CERTIFICATE"), ...certificatesIn(bytesOf(one)).slice(1)]);
}

export const bundle = (certificates: readonly Buffer[], { encoding }: CertificateSpec): Buffer =>
  Buffer.concat(certificates.map((der) => encode("CERTIFICATE", der, encoding)));
