// A file that is edited as text. Edits see `\n` and no byte-order mark; what the file had comes back when it is written.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { type ReplaceOptions, replaceFile } from "../../../shared/host/atomic.ts";
import { unifiedDiff } from "../../../shared/values/diff.ts";
import { statOf } from "./paths.ts";

const BOM = "\uFEFF";

/** A byte that is not UTF-8 travels as a lone surrogate, this much above its value. */
const STRAY_BASE = 0xdc00;
const STRAY = /[\udc80-\udcff]/gu;
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

interface Codec {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const UTF8: Codec = { decode: (bytes) => bytes.toString(), encode: (text) => Buffer.from(text) };

const strayByte = (character: string): string => String.fromCharCode(character.charCodeAt(0) - STRAY_BASE);

const MOSTLY_UTF8: Codec = {
  decode: (bytes) =>
    bytes.toString("latin1").replace(SEQUENCE, (found) => {
      const sequence = Buffer.from(found, "latin1");
      return isUtf8(sequence)
        ? sequence.toString()
        : String.fromCharCode(...Array.from(sequence, (byte) => STRAY_BASE + byte));
    }),
  encode: (text) =>
    Buffer.concat(
      text
        .split(/([\udc80-\udcff])/u)
        .map((part, i) => (i % 2 ? Buffer.from(strayByte(part), "latin1") : Buffer.from(part))),
    ),
};

const UTF16: Readonly<Record<string, Codec>> = {
  fffe: { decode: (bytes) => bytes.toString("utf16le"), encode: (text) => Buffer.from(text, "utf16le") },
  feff: {
    decode: (bytes) => Buffer.from(bytes).swap16().toString("utf16le"),
    encode: (text) => Buffer.from(text, "utf16le").swap16(),
  },
};

function codecOf(bytes: Buffer): Codec {
  if (isUtf8(bytes)) return UTF8;
  return (bytes.length % 2 === 0 && UTF16[bytes.toString("hex", 0, 2)]) || MOSTLY_UTF8;
}

/** For results and messages: a stray byte is shown as Latin-1. */
export const printable = (text: string): string => text.replace(STRAY, strayByte);

/** Without their endings. */
export const splitLines = (text: string): string[] => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);
export const joinLines = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join("");

/** A text that more lines can follow. */
export const ended = (text: string): string => (text && !text.endsWith("\n") ? `${text}\n` : text);

export class TextFile {
  readonly exists: boolean;
  /** Empty if the file is not there. A file with mixed line endings shows them as they are. */
  readonly text: string;
  readonly #codec: Codec;
  readonly #mark: string;
  readonly #crlf: boolean;

  /** With `exact`, carriage returns are part of the text. */
  constructor(
    readonly path: string,
    exact = false,
  ) {
    const stats = statOf(path);
    if (stats && !stats.isFile()) throw new UserError(`${path} is not a regular file.`);
    const bytes = stats ? fs.readFileSync(path) : Buffer.alloc(0);
    this.exists = stats !== undefined;
    this.#codec = codecOf(bytes);
    const whole = this.#codec.decode(bytes);
    if (whole.includes("\0")) throw new UserError(`${path} is a binary file, and is not edited as text.`);
    this.#mark = whole.startsWith(BOM) ? BOM : "";
    this.#crlf = !exact && whole.includes("\r\n") && !/(?<!\r)\n|\r\r\n/.test(whole);
    this.text = (this.#crlf ? whole.replaceAll("\r\n", "\n") : whole).slice(this.#mark.length);
  }

  #withEndings(text: string): string {
    return this.#crlf ? text.replace(/\r?\n/g, "\r\n") : text;
  }

  /** Empty when writing this text would change nothing. */
  diff(text: string): string {
    return printable(unifiedDiff(this.#withEndings(this.text), this.#withEndings(text)));
  }

  /** Keeps a copy, with its owner and mode, beside what the path leads to. */
  backUp(suffix: string): void {
    const file = fs.realpathSync(this.path);
    const { mode, uid, gid } = fs.statSync(file);
    // A link in the backup's place must not send the copy elsewhere.
    if (statOf(file + suffix, false)?.isSymbolicLink()) fs.unlinkSync(file + suffix);
    replaceFile(file + suffix, { copyOf: file }, { mode: mode & 0o7777, uid, gid });
  }

  write(text: string, options?: ReplaceOptions): void {
    const bytes = this.#codec.encode(this.#mark + this.#withEndings(text));
    // The kernel's files cannot be replaced, and replacing a file of several names would part them.
    if (/^\/(proc|sys)\//.test(this.path) || (statOf(this.path)?.nlink ?? 0) > 1) fs.writeFileSync(this.path, bytes);
    else replaceFile(this.path, bytes, options);
  }
}

/** Without those of `characters` that it starts with. */
export function stripStart(line: string, characters: string): string {
  let at = 0;
  while (at < line.length && characters.includes(line.charAt(at))) at++;
  return line.slice(at);
}
