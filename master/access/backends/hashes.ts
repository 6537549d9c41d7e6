// The hashes that Apache's `htpasswd` writes.
import { createHash } from "node:crypto";
import { isSame } from "../secrets.ts";

/** Undefined for a form that is not supported. */
export function htpasswdCheck(stored: string): ((password: string) => Promise<boolean>) | undefined {
  if (/^\$2[aby]\$/.test(stored)) return async (password) => (await import("bcryptjs")).compare(password, stored);
  if (/^\$[56]\$/.test(stored)) return async (password) => (await import("unixcrypt")).verify(password, stored);
  if (stored.startsWith("{SHA}"))
    return async (password) => isSame(`{SHA}${createHash("sha1").update(password).digest("base64")}`, stored);
  if (!/^\$(apr)?1\$/.test(stored)) return undefined;
  return async (password) => {
    const md5 = (await import("apache-md5")).default as unknown as (password: string, salt: string) => string;
    // It takes each character for a byte.
    return isSame(md5(Buffer.from(password).toString("latin1"), stored), stored);
  };
}
