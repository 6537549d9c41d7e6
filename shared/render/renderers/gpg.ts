// Replaces each armoured PGP message with what the system's gpg makes of it.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../errors.ts";
import type { Context } from "../../functions/context.ts";
import type { Value } from "../../values/value.ts";
import { secretOptions } from "../render.options.ts";
import { decrypting, textOrBytes } from "./decrypting.ts";

const MESSAGE = /(-----BEGIN PGP MESSAGE-----.*?-----END PGP MESSAGE-----)/s;
const TIMEOUT_SECONDS = 60;

const remembered = new Map<string, { readonly clear: Buffer; readonly until: number }>();

async function runGpg(message: string, home: string, { exec }: Context): Promise<Buffer> {
  if (!fs.existsSync(home)) throw new UserError(`The gpg key folder ${home} does not exist. Set gpg_keydir.`);
  const argv = ["gpg", "--homedir", home, "--batch", "--no-tty", "--status-fd", "2", "--decrypt"];
  const input = message.replaceAll("\\n", "\n");
  const { stdoutBytes, stderr } = await exec(argv, { input, timeoutSeconds: TIMEOUT_SECONDS });
  // The exit status also fails for a signature whose key is unknown.
  if (/^\[GNUPG:\] DECRYPTION_OKAY/m.test(stderr) && !stderr.includes("DECRYPTION_FAILED")) return stdoutBytes;
  const cause = stderr.match(/^gpg: .*/gm)?.at(-1) ?? "gpg gave no answer";
  throw new UserError(`A PGP message could not be decrypted with the keys in ${home} (${cause}).`);
}

async function decryptMessage(message: string, context: Context): Promise<Buffer> {
  const options = secretOptions.read(context.config);
  const home = options.gpg_keydir ?? path.join(context.config.directory, "gpgkeys");
  const known = options.gpg_cache ? remembered.get(home + message) : undefined;
  if (known && known.until > Date.now()) return known.clear;
  try {
    const clear = await runGpg(message, home, context);
    if (options.gpg_cache) remembered.set(home + message, { clear, until: Date.now() + options.gpg_cache_ttl * 1000 });
    return clear;
  } catch (error) {
    if (options.gpg_decrypt_must_succeed || !(error instanceof UserError)) throw error;
    context.log.warning(error.message);
    return Buffer.from(message);
  }
}

async function decryptText(text: string, context: Context): Promise<Value> {
  const pieces = text.split(MESSAGE);
  if (pieces.length === 1) return text;
  const parts: Buffer[] = [];
  for (const [i, piece] of pieces.entries())
    parts.push(i % 2 ? await decryptMessage(piece, context) : Buffer.from(piece));
  const whole = Buffer.concat(parts);
  return textOrBytes(whole.subarray(0, whole.findLastIndex((byte) => byte !== 0x0a) + 1));
}

export const gpg = decrypting(decryptText);
