import { oneOf, optional } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { fingerprint } from "../../../shared/protocol/identity.ts";
import { loadIdentity, pinnedMaster } from "../../daemon/identity.ts";

const args = { hash_type: optional(oneOf(["sha256"], "Fingerprints are always SHA-256."), "sha256") };

export const finger = defineFunction({
  summary: "Give the fingerprint of this minion's key, which is made if there is none.",
  effect: "idempotent",
  args,
  run: (_, { config }) => fingerprint(loadIdentity(config).publicKey),
});

export const finger_master = defineFunction({
  summary: "Give the fingerprint of the master that this minion trusts, or empty text if it has met none.",
  effect: "reads",
  args,
  run: (_, { config }) => pinnedMaster(config) ?? "",
});
