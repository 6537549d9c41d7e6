// Key pairs that are made for a minion before it exists.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../shared/errors.ts";
import { replaceFile } from "../../shared/host/atomic.ts";
import { generateKeyPair } from "../../shared/protocol/key-text.ts";
import { isMinionId } from "../../shared/protocol/messages.ts";

/** Writes NAME.pem and NAME.pub, and never over a file that is there. */
export function writeKeyPair(
  folder: string,
  name: string,
): { privateFile: string; publicFile: string; publicKey: string } {
  if (!isMinionId(name)) throw new UserError(`'${name}' cannot be a minion's id, or the name of its key.`);
  const [privateFile, publicFile] = [path.resolve(folder, `${name}.pem`), path.resolve(folder, `${name}.pub`)];
  const taken = [privateFile, publicFile].find(fs.existsSync);
  if (taken) throw new UserError(`${taken} is there already. Move it away, or choose another folder.`);
  const { privateKey, publicKey } = generateKeyPair();
  replaceFile(privateFile, privateKey, { mode: 0o600, sync: true, makeFolders: true });
  replaceFile(publicFile, publicKey);
  return { privateFile, publicFile, publicKey };
}
