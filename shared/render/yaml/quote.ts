// Single values as YAML scalars, written as PyYAML and libyaml write them.
import { UserError } from "../../errors.ts";
import { floatRepr } from "../../values/repr.ts";
import { isDict, isFloat, isList, numeric, typeName, type Value } from "../../values/value.ts";
import { ESCAPES } from "./scalars.ts";

const LETTERS = new Map([...ESCAPES].map(([letter, character]) => [character, letter]));

export function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
  return `\\${LETTERS.get(character) ?? letter + code.toString(16).toUpperCase().padStart(width, "0")}`;
}

export const doubleQuoted = (text: string): string => `"${text.replace(/["\\]|[^ -~]/gu, escapeCharacter)}"`;

/** A lone line break would be read as a blank, so each run of them gets one more. */
export const singleQuoted = (text: string): string => `'${text.replaceAll("'", "''").replace(/\n+/g, "$&\n")}'`;

export const base64Lines = (bytes: Uint8Array): string =>
  Buffer.from(bytes)
    .toString("base64")
    .replace(/.{1,76}/g, "$&\n");

/** None, a boolean or a number. */
export function plainScalar(value: Value): string {
  if (!isFloat(value)) return String(value);
  const written = floatRepr(Number(numeric(value)));
  return written.replace(/inf|nan/, ".$&").replace(/^(-?\d+)e/, "$1.0e");
}

/** Salt's `yaml_encode`. */
export function encodeScalar(value: Value): string {
  if (isList(value) || isDict(value)) {
    throw new UserError(`yaml_encode takes a single value, not a ${typeName(value)}. Use the yaml filter.`);
  }
  if (value instanceof Uint8Array) return base64Lines(value);
  return typeof value === "string" ? doubleQuoted(value) : plainScalar(value);
}
