import { isUtf8 } from "node:buffer";
import { UserError } from "../../errors.ts";

interface Encoding {
  readonly node: BufferEncoding;
  /** The characters that it cannot hold. */
  readonly beyond: RegExp;
  readonly mark?: string;
}

const SURROGATE = /\p{Surrogate}/gu;
const ENCODINGS: readonly [names: RegExp, Encoding][] = [
  [/^(utf8|u8)$/, { node: "utf8", beyond: SURROGATE }],
  [/^(us)?ascii$/, { node: "latin1", beyond: /\P{ASCII}/gu }],
  [/^(latin1?|iso88591)$/, { node: "latin1", beyond: /[\u{100}-\u{10ffff}]/gu }],
  [/^utf16le$/, { node: "utf16le", beyond: SURROGATE }],
  [/^utf16$/, { node: "utf16le", beyond: SURROGATE, mark: "\ufeff" }],
];

function encodingOf(name: string): Encoding {
  const found = ENCODINGS.find(([names]) => names.test(name.toLowerCase().replace(/[-_ ]/g, "")));
  if (!found)
    throw new UserError(`The encoding '${name}' is not supported. Use utf-8, utf-16, utf-16-le, latin-1 or ascii.`);
  return found[1];
}

/** What stands for a character that does not fit. */
function substitute(errors: string, replacement: string, name: string): string {
  if (errors === "ignore") return "";
  if (errors === "replace") return replacement;
  throw new UserError(
    `This is not valid in the encoding '${name}'. Pass errors='ignore' or errors='replace' to go on.`,
  );
}

export function encode(text: string, name: string, errors: string): Uint8Array {
  const { node, beyond, mark = "" } = encodingOf(name);
  return Buffer.from(mark + text.replace(beyond, () => substitute(errors, "?", name)), node);
}

export function decode(bytes: Uint8Array, name: string, errors: string): string {
  const { node, beyond, mark = "" } = encodingOf(name);
  const text = Buffer.from(bytes)
    .toString(node)
    .replace(new RegExp(`^${mark}`), "");
  return text.replace(node === "utf8" && !isUtf8(bytes) ? /\ufffd/g : beyond, () => substitute(errors, "\ufffd", name));
}
