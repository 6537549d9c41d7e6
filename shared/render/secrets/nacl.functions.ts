import fs from "node:fs";
import { UserError } from "../../errors.ts";
import { type Bound, kind, optional, secret, text } from "../../functions/args.ts";
import { call } from "../../functions/call.ts";
import type { Context } from "../../functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../functions/function.ts";
import { readIfThere, replaceFile } from "../../host/atomic.ts";
import { str } from "../../values/repr.ts";
import { textOrBytes } from "../renderers/decrypting.ts";
import { type BoxOptions, boxArgs, decrypt, encrypt, keyArgs, keyPair, readKey, toBase64 } from "./boxes.ts";

const bytes = kind("text or bytes", (value) => {
  if (value instanceof Uint8Array) return value;
  return typeof value === "object" ? undefined : Buffer.from(str(value));
});
const clearData = secret(bytes("What to encrypt."));
const encryptedData = optional(text("What to decrypt, in Base64."));

const anyBoxArgs = {
  ...boxArgs,
  key: optional(secret(text("The older name of `sk`. It implies a secret box."))),
  keyfile: optional(text("The older name of `sk_file`. It implies a secret box.")),
};
const fileArgs = {
  name: text("The file to read: a path or a `salt://` name."),
  out: optional(text("A new file to write the result to, in place of returning it.")),
  ...anyBoxArgs,
};

const current = ({ key, keyfile, ...given }: Bound<typeof anyBoxArgs>): BoxOptions =>
  (key ?? keyfile) ? { sk: key, sk_file: keyfile, box_type: "secretbox" } : given;

function writeNew(file: string, content: string | Uint8Array, mode: number): string {
  if (fs.existsSync(file)) throw new UserError(`${file} already exists, and is left as it is.`);
  replaceFile(file, content, { mode, sync: true, makeFolders: true });
  return `Wrote: ${file}`;
}

async function contentOf(name: string, context: Context): Promise<Buffer> {
  const file = name.includes("://") ? await call(context, "cp.cache_file", [name]) : name;
  const content = typeof file === "string" ? readIfThere(file) : undefined;
  if (!content) throw new UserError(`The file ${name} does not exist.`);
  return content;
}

export const keygen = defineFunction({
  summary: "Make a key pair, and return it or save it. For a secret key that exists, save its public key.",
  args: {
    sk_file: optional(text("Where to save the secret key.")),
    pk_file: optional(text("Where to save the public key. Default: `sk_file` with `.pub`.")),
  },
  aliases: { keyfile: "sk_file" },
  run({ sk_file, pk_file }, { config }) {
    if (!sk_file && pk_file) throw new UserError("nacl.keygen: 'pk_file' needs 'sk_file' too.");
    const exists = sk_file !== undefined && fs.existsSync(sk_file);
    const pair = keyPair(exists ? readKey("sk", { sk_file }, config) : undefined);
    const [sk, pk] = [toBase64(pair.secretKey), toBase64(pair.publicKey)];
    if (!sk_file) return { sk, pk };
    const publicFile = pk_file ?? `${sk_file}.pub`;
    writeNew(publicFile, pk, 0o644);
    if (exists) return `saved pk_file: ${publicFile}`;
    writeNew(sk_file, sk, 0o600);
    return `saved sk_file:${sk_file}  pk_file: ${publicFile}`;
  },
});

export const enc = defineFunction({
  summary: "Encrypt a value in the configured kind of box.",
  effect: "reads",
  args: { data: clearData, ...anyBoxArgs },
  run: ({ data, ...keys }, { config }) => encrypt(data, current(keys), config),
});

export const dec = defineFunction({
  summary: "Decrypt a value from the configured kind of box.",
  effect: "reads",
  args: { data: encryptedData, ...anyBoxArgs },
  run: ({ data, ...keys }, { config }) => data && textOrBytes(decrypt(data, current(keys), config)),
});

export const enc_file = defineFunction({
  summary: "Encrypt a file's content.",
  args: fileArgs,
  async run({ name, out, ...keys }, context) {
    const encrypted = encrypt(await contentOf(name, context), current(keys), context.config);
    return out ? writeNew(out, encrypted, 0o644) : encrypted;
  },
});

export const dec_file = defineFunction({
  summary: "Decrypt a file's content.",
  args: fileArgs,
  async run({ name, out, ...keys }, context) {
    const clear = decrypt(String(await contentOf(name, context)), current(keys), context.config);
    return out ? writeNew(out, clear, 0o600) : textOrBytes(clear);
  },
});

const encryptIn = (box_type: BoxOptions["box_type"], summary: string): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { data: clearData, ...keyArgs },
    run: ({ data, ...keys }, { config }) => encrypt(data, { ...keys, box_type }, config),
  });

const decryptFrom = (box_type: BoxOptions["box_type"], summary: string): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { data: encryptedData, ...keyArgs },
    run: ({ data, ...keys }, { config }) => data && textOrBytes(decrypt(data, { ...keys, box_type }, config)),
  });

export const sealedbox_encrypt = encryptIn("sealedbox", "Encrypt a value with the public key.");
export const sealedbox_decrypt = decryptFrom("sealedbox", "Decrypt a value that the public key encrypted.");
export const secretbox_encrypt = encryptIn("secretbox", "Encrypt a value with the secret key.");
export const secretbox_decrypt = decryptFrom("secretbox", "Decrypt a value that the secret key encrypted.");
