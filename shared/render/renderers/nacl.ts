import { decrypt } from "../secrets/boxes.ts";
import { decrypting, textOrBytes } from "./decrypting.ts";

/** Decrypts each value of the form `NACL[...]`. */
export const nacl = decrypting((text, { config }) => {
  const sealed = /^NACL\[(.*)\]\n?$/.exec(text)?.[1];
  return sealed === undefined ? text : textOrBytes(decrypt(sealed, {}, config));
});
