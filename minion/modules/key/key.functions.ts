import { messageOf, UserError } from "../../../shared/errors.ts";
import { oneOf, optional } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { fingerprint } from "../../../shared/protocol/identity.ts";
import { beginRotation, loadIdentity } from "../../daemon/identity.ts";
import { pinnedMaster } from "../../daemon/pin.ts";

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

export const rotate = defineFunction({
  summary: "Replace this minion's key, and give the old and the new fingerprint. It stays accepted, with its labels.",
  args: {},
  async run(_, { config, upstream }) {
    if (!upstream || config.written.get("master_type") === "disable") {
      throw new UserError("A key is rotated on the link that it opens to a master, and this call has none.");
    }
    const { describeStatus, greetMasterOnce } = await import("../../daemon/masters.ts");
    const old = fingerprint(loadIdentity(config).publicKey);
    beginRotation(config);
    const greeted = await greetMasterOnce(config).catch((error) => {
      throw new UserError(`${messageOf(error)} The rotation is finished when the minion next connects.`);
    });
    greeted.peer.close();
    if (greeted.status !== "accepted") throw new UserError(describeStatus(greeted));
    return { old, new: fingerprint(loadIdentity(config).publicKey) };
  },
});
