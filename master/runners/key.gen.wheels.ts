import { flag, optional, text, unsupported } from "../../shared/functions/args.ts";
import { generateKeyPair, readPublicKey } from "../../shared/protocol/key-text.ts";
import { defineRunner } from "../services.ts";

const keysize = unsupported("Keys are Ed25519, which has one size.");

function newPair(): { priv: string; pub: string } {
  const { privateKey, publicKey } = generateKeyPair();
  return { priv: privateKey, pub: publicKey };
}

export const gen = defineRunner({
  summary: "Make a key pair for a minion, and give it as `priv` and `pub`, in PEM. It is not accepted.",
  effect: "idempotent",
  args: { id_: optional(text("The minion's id. As in Salt, the pair does not depend on it.")), keysize },
  run: newPair,
});

export const gen_accept = defineRunner({
  summary: "Make a key pair and accept it. For an id that has an accepted key it gives nothing, unless forced.",
  args: { id_: text("The minion's id."), keysize, force: optional(flag("Replace an accepted key."), false) },
  async run({ id_, force }, { keys, minions }) {
    if (!force && (await minions.get(id_))) return new Map();
    const pair = newPair();
    await keys.add(id_, readPublicKey(pair.pub) as Buffer, { replace: force });
    return pair;
  },
});
