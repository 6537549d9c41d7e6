// What a new server runs to become a minion.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import { DOWNLOAD_PATH } from "../../shared/protocol/messages.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";

export interface Invitation {
  /** HOST:PORT, as the server reaches it. */
  readonly master: string;
  readonly fingerprint: string;
  readonly token: string;
}

export async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(fs.createReadStream(file), hash);
  return hash.digest("hex");
}

/** The words after `minion`. */
export const installWords = ({ master, fingerprint, token }: Invitation): string[] => [
  ...["install", "--master", master],
  ...["--fingerprint", fingerprint.replaceAll(":", ""), "--token", token],
];

/**
 * One command for any shell, to which more flags of `minion install` can be appended. curl sends the token only to the
 * pinned key, and nothing runs unless the file has the digest. The file is not put in /tmp, which often may run nothing.
 */
export function joinLine(invitation: Invitation, sha256: string): string {
  const { master, fingerprint, token } = invitation;
  const pin = `sha256//${Buffer.from(fingerprint.replaceAll(":", ""), "hex").toString("base64")}`;
  const steps = [
    "set -e",
    "d=$(mktemp -d /usr/local/saltern.XXXXXX)",
    'trap "rm -rf $d" EXIT',
    `curl -fsSgk --retry 8 --pinnedpubkey ${pin} -H "Authorization: Bearer ${token}" -o $d/minion ${shellQuote(`https://${master}${DOWNLOAD_PATH}`)}`,
    `echo "${sha256}  $d/minion" | sha256sum -c >/dev/null`,
    "chmod +x $d/minion",
    '$d/minion "$@"',
  ];
  return ["sh", "-c", steps.join("; "), "sh", ...installWords(invitation)].map(shellQuote).join(" ");
}
