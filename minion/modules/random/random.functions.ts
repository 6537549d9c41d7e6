import { randomInt } from "node:crypto";
import { UserError } from "../../../shared/errors.ts";
import { newHash } from "../../../shared/files/hash.ts";
import { anyValue, flag, integer, listOf, oneOf, optional, secret, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { bytes } from "../../../shared/render/filters/kinds.ts";
import { Random, sampleOf } from "../../../shared/values/random.ts";

const input = secret(bytes("Text or bytes."));
const items = listOf(anyValue(), "The list.");
const chosenSeed = optional(anyValue("The same seed gives the same answer, and the one that Salt gives."), null);

const CLASSES = {
  lowercase: "abcdefghijklmnopqrstuvwxyz",
  uppercase: "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
  digits: "0123456789",
  punctuation: "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
  whitespace: " \t\n\r\v\f",
};

function randomText(length: number, alphabet: string): string {
  const letters = [...alphabet];
  if (letters.length === 0) throw new UserError("There is no character to choose from: every class is switched off.");
  return Array.from({ length }, () => letters[randomInt(letters.length)]).join("");
}

export const get_str = defineFunction({
  summary: "Make a random text, fit for a password.",
  effect: "reads",
  args: {
    length: optional(integer("How many characters."), 20),
    chars: optional(text("The characters to use, in place of the classes.")),
    lowercase: optional(flag("Use a to z."), true),
    uppercase: optional(flag("Use A to Z."), true),
    digits: optional(flag("Use 0 to 9."), true),
    punctuation: optional(flag("Use ASCII punctuation."), true),
    whitespace: optional(flag("Use blanks and line breaks."), false),
    printable: optional(flag("Use all five classes."), false),
  },
  run(args) {
    const names = (Object.keys(CLASSES) as (keyof typeof CLASSES)[]).filter((name) => args.printable || args[name]);
    return randomText(args.length, args.chars || names.map((name) => CLASSES[name]).join(""));
  },
});

export const hash = defineFunction({
  summary: "Give the digest of a text.",
  effect: "reads",
  args: { value: input, algorithm: optional(text("Such as md5 or sha256."), "sha512") },
  run: ({ value, algorithm }) => newHash(algorithm).update(value).digest("hex"),
});

export const str_encode = defineFunction({
  summary: "Encode a text.",
  effect: "reads",
  args: { value: input, encoder: optional(oneOf(["base64", "hex"], "The encoding."), "base64") },
  run: ({ value, encoder }) => value.toString(encoder),
});

const CRYPT_FLAGS = { sha512: "-6", sha256: "-5", md5: "-1" };

export const shadow_hash = defineFunction({
  summary: "Hash a password for /etc/shadow.",
  notes: "It uses the program `openssl`.",
  effect: "reads",
  args: {
    crypt_salt: optional(text("Default: a random one.")),
    password: optional(secret(text("Default: a random one."))),
    algorithm: optional(oneOf(["sha512", "sha256", "md5"], "The method."), "sha512"),
  },
  async run({ crypt_salt, password = randomText(20, CLASSES.lowercase), algorithm }, { exec }) {
    // openssl reads a line, and would cut a longer password short without a word.
    if (!/^[^\n\0]+$/.test(password) || Buffer.byteLength(password) > 256) {
      throw new UserError("The password must be one line of 1 to 256 bytes.");
    }
    const argv = ["openssl", "passwd", CRYPT_FLAGS[algorithm], ...(crypt_salt ? ["-salt", crypt_salt] : []), "-stdin"];
    return (await exec(argv, { input: `${password}\n`, check: true })).stdout.trim();
  },
});

export const rand_int = defineFunction({
  summary: "Give a random whole number.",
  effect: "reads",
  args: { start: optional(integer("The least."), 1), end: optional(integer("The greatest."), 10), seed: chosenSeed },
  run: (args) => args.start + new Random(args.seed).below(args.end - args.start + 1),
});

export const seed = defineFunction({
  summary: "Give a number that looks random, and is always the same for this minion.",
  effect: "reads",
  args: {
    range: optional(integer("The number is from 0 up to, and without, this."), 10),
    hash: optional(anyValue("The seed. Default: the minion's id."), null),
  },
  run: (args, { config }) => new Random(args.hash ?? config.id).below(args.range),
});

export const sample = defineFunction({
  summary: "Choose some items of a list.",
  effect: "reads",
  args: { value: items, size: integer("How many."), seed: chosenSeed },
  run: (args) => sampleOf(args.value, args.size, args.seed),
});

export const shuffle = defineFunction({
  summary: "Give a list in a random order.",
  effect: "reads",
  args: { value: items, seed: chosenSeed },
  run: (args) => sampleOf(args.value, args.value.length, args.seed),
});
