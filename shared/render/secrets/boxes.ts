// libsodium's sealed box and secret box, in Base64, with keys where Salt's nacl module keeps them.
import path from "node:path";
import { blake2b } from "@noble/hashes/blake2";
import nacl from "tweetnacl";
import type { Config } from "../../config/config.ts";
import { UserError } from "../../errors.ts";
import { type Bound, oneOf, optional, secret, text } from "../../functions/args.ts";
import { bind } from "../../functions/bind.ts";
import { readIfThere } from "../../host/atomic.ts";
import { str } from "../../values/repr.ts";
import { secretOptions } from "../render.options.ts";

export const keyArgs = {
  sk: optional(secret(text("The secret key, in Base64."))),
  sk_file: optional(text("A file that holds it. Default: `master/nacl` below `pki_dir`.")),
  pk: optional(text("The public key, in Base64.")),
  pk_file: optional(text("A file that holds it. Default: `master/nacl.pub` below `pki_dir`.")),
};

export const boxArgs = {
  ...keyArgs,
  box_type: optional(
    oneOf(["sealedbox", "secretbox"], "`sealedbox`, the default, encrypts with the public key alone."),
  ),
};

export type BoxOptions = Partial<Bound<typeof boxArgs>>;

const KEY_LENGTH = nacl.box.publicKeyLength;
const NONCE_LENGTH = nacl.box.nonceLength;

export const toBase64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64");

const configured = (config: Config): BoxOptions =>
  bind("The option nacl.config", { args: boxArgs }, [], secretOptions.read(config)["nacl.config"] ?? new Map());

function defaultKeyFile(which: "sk" | "pk", { written, root, role }: Config): string {
  const folder = str(written.get("pki_dir") ?? path.join(root, "etc/salt/pki", role));
  return path.join(folder, which === "sk" ? "master/nacl" : "master/nacl.pub");
}

/** A key that the call names, in either way, comes before one in the configuration. */
export function readKey(which: "sk" | "pk", given: BoxOptions, config: Config): Uint8Array {
  const options = (given[which] ?? given[`${which}_file`]) ? given : configured(config);
  const file = options[`${which}_file`] ?? defaultKeyFile(which, config);
  const written = options[which] ?? readIfThere(file)?.toString();
  if (written === undefined) {
    throw new UserError(`There is no nacl key at ${file}. Set '${which}' or '${which}_file', or run nacl.keygen.`);
  }
  const key = Buffer.from(written, "base64");
  if (key.length !== KEY_LENGTH) throw new UserError(`The nacl key '${which}' must be ${KEY_LENGTH} bytes in Base64.`);
  return key;
}

export const keyPair = (secretKey?: Uint8Array): nacl.BoxKeyPair =>
  secretKey ? nacl.box.keyPair.fromSecretKey(secretKey) : nacl.box.keyPair();

const sealingNonce = (sender: Uint8Array, receiver: Uint8Array): Uint8Array =>
  blake2b(Buffer.concat([sender, receiver]), { dkLen: NONCE_LENGTH });

const isSecretBox = (given: BoxOptions, config: Config): boolean =>
  (given.box_type ?? configured(config).box_type) === "secretbox";

export function encrypt(clear: Uint8Array, given: BoxOptions, config: Config): string {
  if (isSecretBox(given, config)) {
    const nonce = nacl.randomBytes(NONCE_LENGTH);
    return toBase64(Buffer.concat([nonce, nacl.secretbox(clear, nonce, readKey("sk", given, config))]));
  }
  const [receiver, sender] = [readKey("pk", given, config), keyPair()];
  const box = nacl.box(clear, sealingNonce(sender.publicKey, receiver), receiver, sender.secretKey);
  return toBase64(Buffer.concat([sender.publicKey, box]));
}

function open(bytes: Uint8Array, key: Uint8Array, secretBox: boolean): Uint8Array | null {
  if (bytes.length < KEY_LENGTH) return null;
  if (secretBox) return nacl.secretbox.open(bytes.subarray(NONCE_LENGTH), bytes.subarray(0, NONCE_LENGTH), key);
  const sender = bytes.subarray(0, KEY_LENGTH);
  return nacl.box.open(bytes.subarray(KEY_LENGTH), sealingNonce(sender, keyPair(key).publicKey), sender, key);
}

export function decrypt(encrypted: string, given: BoxOptions, config: Config): Uint8Array {
  const clear = open(Buffer.from(encrypted, "base64"), readKey("sk", given, config), isSecretBox(given, config));
  if (!clear)
    throw new UserError("A nacl value could not be decrypted: the key or box_type is wrong, or it is damaged.");
  return clear;
}
