// As much of OpenPGP (RFC 9580) as keeping apt's keyrings takes, so that they need neither gpg nor apt-key.
import { createHash } from "node:crypto";

export interface PublicKey {
  /** Of the key itself and then of its subkeys, in upper case. */
  readonly fingerprints: string[];
  /** All its packets. */
  bytes: Buffer;
}

const [PRIMARY_KEY, TRUST, SUBKEY] = [6, 12, 14];

const ARMOURED = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs;

function dearmour(content: Buffer): Buffer {
  const blocks = [...content.toString("latin1").matchAll(ARMOURED)].map(([, block = ""]) => {
    const rows = block.split("\n").map((row) => row.trim());
    return Buffer.from(rows.filter((row) => !row.includes(":") && !/^=.{4}$/.test(row)).join(""), "base64");
  });
  return blocks.length ? Buffer.concat(blocks) : content;
}

/** The packet at the start of some bytes: its tag, and where its body starts and ends. */
function packetAt(bytes: Buffer): { tag: number; start: number; end: number } | undefined {
  const [first = 0, second = 0, third = 0] = bytes;
  const sized = (tag: number, start: number, size: number): ReturnType<typeof packetAt> =>
    start + size <= bytes.length ? { tag, start, end: start + size } : undefined;
  if (!(first & 0x80) || bytes.length < 6) return undefined;
  if (first & 0x40) {
    if (second < 192) return sized(first & 0x3f, 2, second);
    if (second < 224) return sized(first & 0x3f, 3, (second - 192) * 256 + third + 192);
    return second === 255 ? sized(first & 0x3f, 6, bytes.readUInt32BE(2)) : undefined;
  }
  const width = 1 << (first & 3);
  return width > 4 ? undefined : sized((first >> 2) & 15, 1 + width, bytes.readUIntBE(1, width));
}

function fingerprint(body: Buffer): string {
  const isOld = (body[0] ?? 0) <= 4;
  const head = Buffer.alloc(isOld ? 3 : 5, isOld ? 0x99 : body[0] === 5 ? 0x9a : 0x9b);
  head.writeUIntBE(body.length, 1, head.length - 1);
  return createHash(isOld ? "sha1" : "sha256")
    .update(head)
    .update(body)
    .digest("hex")
    .toUpperCase();
}

/** The public keys in a keyring, binary or armoured. Anything else has none. */
export function readKeys(content: Buffer): PublicKey[] {
  const keys: PublicKey[] = [];
  let rest = dearmour(content);
  for (let packet = packetAt(rest); packet; packet = packetAt(rest)) {
    const { tag, start, end } = packet;
    if (tag === PRIMARY_KEY) keys.push({ fingerprints: [], bytes: Buffer.alloc(0) });
    const key = keys.at(-1);
    if (!key) return [];
    if (tag === PRIMARY_KEY || tag === SUBKEY) key.fingerprints.push(fingerprint(rest.subarray(start, end)));
    if (tag !== TRUST) key.bytes = Buffer.concat([key.bytes, rest.subarray(0, end)]);
    rest = rest.subarray(end);
  }
  return keys;
}

/** apt reads a file that ends in .asc as armoured, and any other as binary. */
export function keyringContent(file: string, keys: readonly PublicKey[]): Buffer {
  const bytes = Buffer.concat(keys.map((key) => key.bytes));
  if (!file.endsWith(".asc")) return bytes;
  const rows = bytes.toString("base64").match(/.{1,64}/g) ?? [];
  const mark = (edge: string): string => `-----${edge} PGP PUBLIC KEY BLOCK-----`;
  return Buffer.from([mark("BEGIN"), "", ...rows, `=${checksum(bytes)}`, mark("END"), ""].join("\n"));
}

/** CRC-24. Without it, gpg takes the closing line of some blocks for data. */
function checksum(bytes: Buffer): string {
  let sum = 0xb704ce;
  for (const byte of bytes) {
    sum ^= byte << 16;
    for (let bit = 0; bit < 8; bit++) sum = sum & 0x800000 ? (sum << 1) ^ 0x1864cfb : sum << 1;
  }
  return Buffer.from([sum >> 16, sum >> 8, sum]).toString("base64");
}

/** An id is the end of a fingerprint. */
export const hasId = (key: PublicKey, id: string): boolean => key.fingerprints.some((one) => one.endsWith(id));
