import { createPrivateKey, createPublicKey, generateKeyPair, type KeyObject } from "node:crypto";
import { promisify } from "node:util";
import { UserError } from "../../../shared/errors.ts";
import { blocksOf, bytesOf, encodingOf, type Input, isSecret, nameOf } from "./pem.ts";

export interface KeySpec {
  readonly algo: "rsa" | "ec" | "ed25519" | "ed448";
  readonly keysize?: number;
  readonly passphrase?: string;
  readonly cipher?: string;
  readonly encoding: "pem" | "der";
}

const CURVES = new Map([
  [256, "prime256v1"],
  [384, "secp384r1"],
  [521, "secp521r1"],
]);

export function wantedSize({ algo, keysize }: KeySpec): number | undefined {
  if (algo === "rsa" && (keysize ?? 2048) >= 1024) return keysize ?? 2048;
  if (algo === "ec" && CURVES.has(keysize ?? 256)) return keysize ?? 256;
  if (keysize === undefined) return undefined;
  const sizes = { rsa: "at least 1024 bits", ec: "256, 384 or 521 bits", ed25519: "one size", ed448: "one size" };
  throw new UserError(`An ${algo} key has ${sizes[algo]}, so its size cannot be ${keysize}.`);
}

export function sizeOf({ asymmetricKeyDetails: details }: KeyObject): number | undefined {
  return details?.modulusLength ?? [...CURVES].find(([, curve]) => curve === details?.namedCurve)?.[0];
}

export async function generate(spec: KeySpec): Promise<KeyObject> {
  const size = wantedSize(spec) ?? 0;
  const options = { modulusLength: size, namedCurve: CURVES.get(size) };
  return (await promisify(generateKeyPair)(spec.algo as "rsa", options)).privateKey;
}

/** The older module writes RSA keys as PKCS #1, and some programs read no other form. */
export function exportKey(key: KeyObject, { passphrase, cipher, encoding }: KeySpec, isV2: boolean): Buffer {
  const type = !isV2 && key.asymmetricKeyType === "rsa" && encoding === "pem" ? "pkcs1" : "pkcs8";
  const lock = passphrase ? { passphrase, cipher: (cipher ?? "aes_256_cbc").replaceAll("_", "-") } : {};
  return Buffer.from(key.export({ type, format: encoding as "pem", ...lock }));
}

function firstThatWorks(attempts: readonly (() => KeyObject)[]): KeyObject | undefined {
  for (const attempt of attempts) {
    try {
      return attempt();
    } catch {
      // Node tells a key's form only by failing to read it as another.
    }
  }
  return undefined;
}

export function privateKeyIn(input: Input, passphrase?: string): KeyObject | undefined {
  const bytes = bytesOf(input);
  if (encodingOf(bytes) === "pem") {
    const blocks = blocksOf(bytes).filter(isSecret);
    return firstThatWorks(blocks.map((block) => () => createPrivateKey({ key: block.pem, passphrase })));
  }
  const types = ["pkcs8", "pkcs1", "sec1"] as const;
  return firstThatWorks(types.map((type) => () => createPrivateKey({ key: bytes, format: "der", type, passphrase })));
}

export function loadPrivateKey(input: Input, passphrase?: string): KeyObject {
  const key = privateKeyIn(input, passphrase);
  if (!key) throw new UserError(`${nameOf(input)} is not a private key, or its passphrase is wrong or missing.`);
  return key;
}

export const spkiOf = (key: KeyObject): Buffer =>
  (key.type === "public" ? key : createPublicKey(key)).export({ type: "spki", format: "der" });

export const fromSpki = (der: Uint8Array): KeyObject =>
  createPublicKey({ key: Buffer.from(der), format: "der", type: "spki" });

/** The public half of a public or private key. */
export function publicKeyIn(input: Input, passphrase?: string): KeyObject | undefined {
  const bytes = bytesOf(input);
  const own = privateKeyIn(bytes, passphrase);
  if (own) return createPublicKey(own);
  const blocks = blocksOf(bytes).filter(({ type }) => type.endsWith("PUBLIC KEY"));
  return firstThatWorks([...blocks.map((block) => () => createPublicKey(block.pem)), () => fromSpki(bytes)]);
}
