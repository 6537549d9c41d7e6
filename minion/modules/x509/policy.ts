// Signing policies: what a CA sets in every certificate, and whom it serves.
import { UserError } from "../../../shared/errors.ts";
import { bind } from "../../../shared/functions/bind.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { publisherOf } from "../../../shared/protocol/peer-user.ts";
import { compileTarget } from "../../../shared/targeting/target.ts";
import { asList, type Dict, isDict, isList, toDict, type Value } from "../../../shared/values/value.ts";
import { publishCall } from "../publish/publish.ts";
import { aliases, type Policy, pick, policyArguments, requestArguments, subjectArguments } from "./arguments.ts";
import { derOf, isPem, toPem } from "./pem.ts";

/** Of a mapping, or of a list of them as in a state. */
export const flattened = (value: Value | undefined): Dict =>
  new Map(asList(value).flatMap((part) => (isDict(part) ? [...part] : [])));

export const readPolicy = (name: string, written: Value | undefined): Policy =>
  pick(
    policyArguments,
    bind(`The signing policy '${name}'`, { args: policyArguments, aliases }, [], flattened(written)),
  );

export async function localPolicy(context: Context, name: string): Promise<Policy> {
  const key = "x509_signing_policies";
  const inPillar = flattened((await context.pillar.current()).get(key)).get(name);
  const written = inPillar ?? flattened(await call(context, "config.get", [key])).get(name);
  if (!written) throw new UserError(`There is no signing policy '${name}' in ${key} on ${context.config.id}.`);
  return readPolicy(name, written);
}

/** A policy without its secrets, and with its certificate in place of a path. */
export function publicPart(policy: Policy): Policy {
  const { signing_private_key: _key, signing_private_key_passphrase: _passphrase, signing_cert, ...rest } = policy;
  return { ...rest, signing_cert: signing_cert && toPem("CERTIFICATE", derOf(signing_cert, "CERTIFICATE")) };
}

/** A request cannot get round what a policy sets by spelling it another way. */
export function underPolicy(request: Policy, policy: Policy): Policy {
  const merged = { ...request, ...policy };
  const [asked, set] = [request.subject, policy.subject];
  if (set === undefined && Object.keys(pick(subjectArguments, policy)).length) merged.subject = undefined;
  if (isDict(asked) && isDict(set)) merged.subject = new Map([...asked, ...set]);
  if (isList(asked) && isList(set)) merged.subject = [...set, ...asked];
  if (policy.days_valid !== undefined) merged.not_after = policy.not_after;
  return merged;
}

/** What another minion sent. It names no file of the CA's, and no key to sign with. */
export function readRequest(written: Dict): Policy {
  const request = pick(requestArguments, bind("The request", { args: requestArguments, aliases }, [], written));
  if ([request.public_key, request.csr].some((given) => given !== undefined && !isPem(given))) {
    throw new UserError("A request's public_key and csr must be PEM text.");
  }
  return request;
}

async function isAmong(context: Context, minion: string, target: string): Promise<boolean> {
  const matcher = compileTarget({ expression: target, type: target.includes("@") ? "compound" : "glob" });
  if (!matcher.needsGrains && !matcher.needsPillar && !matcher.needsLabels) return matcher({ id: minion });
  // The master resolves the target as well, so the minion's own word is not enough.
  const replies = await publishCall(context, {
    ...{ function: "match.compound", args: [target], kwargs: toDict(), timeout: 60 },
    ...{ tgt: [`L@${minion}`, "and", "(", ...target.trim().split(/\s+/), ")"], tgt_type: "compound" },
  });
  return replies.some((reply) => reply.minion === minion && reply.value === true);
}

/** The policy, if the minion that published this job may use it. */
export async function policyForPublisher(context: Context, name: string): Promise<Policy> {
  const policy = await localPolicy(context, name);
  if (policy.minions !== undefined) {
    const minion = publisherOf(context.job.user);
    if (!minion) throw new UserError(`The signing policy '${name}' is for certain minions, and no minion asked.`);
    if (!(await isAmong(context, minion, policy.minions))) {
      throw new UserError(`${minion} is not among the minions of the signing policy '${name}'.`);
    }
  }
  if (!policy.signing_private_key || !policy.signing_cert) {
    throw new UserError(`The signing policy '${name}' needs signing_private_key and signing_cert.`);
  }
  return policy;
}
