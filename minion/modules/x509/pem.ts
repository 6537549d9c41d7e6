// Keys and certificates as users give them: a path, PEM text, or DER in base64. No message quotes one.
import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { compileRegex } from "../../../shared/values/regex.ts";

/** A file that an earlier state of the same run may still make. */
export class NotThereError extends UserError {}

/** What a file holds, or what a user wrote. */
export type Input = string | Uint8Array;

export interface Block {
  readonly type: string;
  readonly der: Buffer;
  /** In its usual layout. */
  readonly pem: string;
}

const BLOCK = /-----BEGIN ([A-Z\d ]+)-----(.*?)-----END \1-----/gs;
const CIPHER_HEADER = /^\s*Proc-Type: 4,ENCRYPTED\s*DEK-Info: (DES[\w-]*,[\dA-F]{16}|[\w-]+,[\dA-F]{32})/;

export function toPem(type: string, der: Uint8Array, header = ""): string {
  const body = Buffer.from(der)
    .toString("base64")
    .replace(/.{1,64}/g, "$&\n");
  return `-----BEGIN ${type}-----\n${header}${body}-----END ${type}-----\n`;
}

export const isPem = (text: string): boolean => text.includes("-----BEGIN ");

export const nameOf = (input: Input): string =>
  typeof input === "string" && input.length < 256 && !isPem(input) && /^[/.~]/.test(input) ? input : "The value";

export function bytesOf(input: Input): Buffer {
  if (typeof input !== "string" || isPem(input)) return Buffer.from(input);
  if (fs.existsSync(input) && fs.statSync(input).isFile()) return fs.readFileSync(input);
  // DER starts with a sequence, which base64 spells with an M.
  if (/^M[A-Za-z\d+/=\s]{40,}$/.test(input)) return Buffer.from(input, "base64");
  throw new NotThereError(`${nameOf(input)} is neither a file that is there nor PEM text.`);
}

/** It mends what YAML and pillar do to PEM: lost line ends, indentation, and `\n` written out. */
export function blocksOf(input: Input): Block[] {
  const text = bytesOf(input).toString("latin1").replaceAll("\\n", "\n");
  return [...text.matchAll(BLOCK)].map(([, type = "", body = ""]) => {
    const cipher = CIPHER_HEADER.exec(body)?.[1];
    const der = Buffer.from(body.replace(CIPHER_HEADER, "").replace(/\s/g, ""), "base64");
    return { type, der, pem: toPem(type, der, cipher && `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${cipher}\n\n`) };
  });
}

/** The first entry whose type matches a regular expression. */
export function blockOf(input: Input, type = ".*"): Block {
  const block = blocksOf(input).find((one) => compileRegex(type).fullmatch(one.type));
  if (!block) throw new UserError(`${nameOf(input)} holds no PEM entry${type === ".*" ? "" : ` of the type ${type}`}.`);
  return block;
}

export const encodingOf = (bytes: Buffer): "pem" | "der" => (isPem(bytes.toString("latin1")) ? "pem" : "der");

export const derOf = (input: Input, type: string): Buffer =>
  encodingOf(bytesOf(input)) === "pem" ? blockOf(input, type).der : bytesOf(input);

export const encode = (type: string, der: Buffer, encoding: "pem" | "der"): Buffer =>
  encoding === "pem" ? Buffer.from(toPem(type, der)) : der;

export const isSecret = ({ type }: Block): boolean => type.endsWith("PRIVATE KEY");

/** What `read` gives, or undefined if its input is not what it reads. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Undefined if an input is not there yet. */
export async function unlessAbsent<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof NotThereError) return undefined;
    throw error;
  }
}

export const hexPairs = (bytes: ArrayBuffer | Uint8Array): string =>
  Buffer.from(new Uint8Array(bytes))
    .toString("hex")
    .toUpperCase()
    .replace(/..(?!$)/g, "$&:");
