// The states that need no ASN.1.
import { UserError } from "../../../shared/errors.ts";
import { flag, optional, secret } from "../../../shared/functions/args.ts";
import { change, defineState, unchanged } from "../../../shared/functions/state.ts";
import { statOf } from "../file/paths.ts";
import { planFile } from "../file/place.ts";
import { given, isV2, keyArguments } from "./arguments.ts";
import { exportKey, generate, type KeySpec, privateKeyIn, sizeOf, wantedSize } from "./keys.ts";
import { fileArguments, type Inspection, planManaged } from "./managed.ts";
import { blockOf, blocksOf, encodingOf, isSecret, unlessAbsent } from "./pem.ts";

type WantedKey = KeySpec & { readonly name: string; readonly new: boolean; readonly overwrite: boolean };

async function inspectKey(held: Buffer | undefined, args: WantedKey, v2: boolean): Promise<Inspection> {
  const size = wantedSize(args);
  const make = async (): Promise<Buffer> => exportKey(await generate(args), args, v2);
  const key = held && privateKeyIn(held, args.passphrase);
  if (held && !key && !args.overwrite && !args.new) {
    throw new UserError(
      `${args.name} is not a private key, or its passphrase is wrong or missing. Set overwrite: True to replace it.`,
    );
  }
  if (!held || !key || args.new) return { reasons: { replaced: args.name }, make };
  if (key.asymmetricKeyType !== args.algo) return { reasons: { algo: args.algo }, make };
  if (sizeOf(key) !== size) return { reasons: { keysize: size }, make };
  const reasons = {
    encoding: encodingOf(held) === args.encoding ? undefined : args.encoding,
    passphrase: args.passphrase && privateKeyIn(held) ? true : undefined,
  };
  return { reasons, make: () => exportKey(key, args, v2) };
}

export const private_key_managed = defineState({
  summary: "Keep a private key of a kind and size. A key that fits is never replaced.",
  args: {
    ...fileArguments,
    ...keyArguments,
    new: optional(flag("Make a new key each time. With `prereq` on a certificate, that is at each renewal."), false),
    overwrite: optional(flag("Replace a file that cannot be read as a key."), false),
  },
  aliases: { bits: "keysize" },
  plan(args, context) {
    const v2 = isV2(context);
    // The older module leaves a key's mode alone, and its folder open to those who read the certificates beside it.
    const usual = v2
      ? { mode: 0o400 }
      : { mode: statOf(args.name) ? undefined : 0o600, dir_mode: args.dir_mode ?? 0o755 };
    return planManaged(args.mode === undefined ? { ...args, ...usual } : args, context, {
      what: "private key",
      inspect: (held) => inspectKey(held, args, v2),
      olderChanges: () => ({ new: "New private key generated" }),
    });
  },
});

export const pem_managed = defineState({
  summary: "Keep a PEM entry in a file, in its usual layout.",
  args: { ...fileArguments, text: secret(given("The entry, of which only the first is taken")) },
  async plan(args, context) {
    const { name } = args;
    const old = statOf(name);
    if (!args.create && !old) return unchanged(`${name} is not there, and create is False`);
    if (!args.replace && old) return planFile(name, undefined, args, context);
    const place = (): ReturnType<typeof planFile> => {
      const block = blockOf(args.text);
      const hides = isSecret(block) || (old?.isFile() === true && blocksOf(name).some(isSecret));
      const mode = args.mode ?? (isSecret(block) && !old ? 0o600 : undefined);
      const dir_mode = args.dir_mode ?? (args.mode === undefined ? 0o755 : undefined);
      return planFile(name, Buffer.from(block.pem), { ...args, mode, dir_mode, show_changes: !hides }, context);
    };
    const plan = await (args.text.startsWith("/") ? unlessAbsent(place) : place());
    return plan ?? change({ newfile: name }, () => void blockOf(args.text), `${args.text} is not there yet`);
  },
});
