import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { statIfThere } from "../../../shared/files/folders.ts";
import { hashFile, newHash } from "../../../shared/files/hash.ts";
import { optional, secret, text } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { bytes } from "../../../shared/render/filters/kinds.ts";
import { textOrBytes } from "../../../shared/render/renderers/decrypting.ts";
import { base64Lines } from "../../../shared/render/yaml/quote.ts";
import { fromBase64, hmacOf, isSignature } from "../../../shared/values/digests.ts";
import type { Value } from "../../../shared/values/value.ts";

const instr = secret(bytes("Text or bytes."));
const checksum = optional(text("The algorithm, such as md5, sha256 or sha512."), "md5");
const signed = { string: secret(bytes("The message.")), shared_secret: secret(bytes("The key.")) };

const converter = (summary: string, convert: (input: Buffer) => Value): FunctionDefinition =>
  defineFunction({ summary, effect: "reads", args: { instr }, run: (args) => convert(args.instr) });

const digester = (algorithm: string): FunctionDefinition =>
  converter(`Give the ${algorithm} digest of a text.`, (input) => newHash(algorithm).update(input).digest("hex"));

function existing(file: string): string {
  if (!statIfThere(file)?.isFile()) throw new UserError(`The file '${file}' was not found.`);
  return file;
}

export const md5_digest = digester("md5");
export const sha256_digest = digester("sha256");
export const sha512_digest = digester("sha512");
export const base64_b64encode = converter("Encode a text as one line of Base64.", (input) => input.toString("base64"));
export const base64_encodestring = converter("Encode a text as Base64, in lines of 76 letters.", base64Lines);
export const base64_b64decode = converter("Decode Base64.", (input) => textOrBytes(fromBase64(input)));
export const base64_decodestring = base64_b64decode;

export const digest = defineFunction({
  summary: "Give the digest of a text.",
  effect: "reads",
  args: { instr, checksum },
  run: (args) => newHash(args.checksum).update(args.instr).digest("hex"),
});

export const digest_file = defineFunction({
  summary: "Give the digest of a file.",
  effect: "reads",
  args: { infile: text("The file."), checksum },
  run: (args) => hashFile(existing(args.infile), args.checksum),
});

export const base64_encodefile = defineFunction({
  summary: "Give a file as Base64, in lines of 76 letters.",
  effect: "reads",
  args: { fname: text("The file.") },
  run: ({ fname }) => base64Lines(fs.readFileSync(existing(fname))),
});

export const base64_decodefile = defineFunction({
  summary: "Decode Base64 into a file.",
  effect: "idempotent",
  args: { instr, outfile: text("The file.") },
  run(args) {
    replaceFile(args.outfile, fromBase64(args.instr));
    return true;
  },
});

export const hmac_compute = defineFunction({
  summary: "Give the HMAC-SHA256 of a message, in hex.",
  effect: "reads",
  args: signed,
  run: (args) => hmacOf(args.string, args.shared_secret).toString("hex"),
});

export const hmac_signature = defineFunction({
  summary: "Tell whether an HMAC-SHA256 is right for a message.",
  effect: "reads",
  args: { ...signed, challenge_hmac: bytes("The signature, in Base64.") },
  run: (args) => isSignature(hmacOf(args.string, args.shared_secret).toString("base64"), args.challenge_hmac),
});

export const github_signature = defineFunction({
  summary: "Tell whether the signature of a GitHub webhook is right.",
  effect: "reads",
  args: { ...signed, challenge_hmac: text("The header's value, such as `sha256=HEX`.") },
  run(args) {
    const [, algorithm, given = ""] = /^(md5|sha(?:1|224|256|384|512))=(.*)$/.exec(args.challenge_hmac) ?? [];
    if (!algorithm) return false;
    return isSignature(hmacOf(args.string, args.shared_secret, algorithm).toString("hex"), Buffer.from(given));
  },
});
