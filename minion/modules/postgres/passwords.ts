// PostgreSQL's password verifiers. They are made here, so that no password reaches the server or its log.
import { createHash, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";

export type Method = "md5" | "scram-sha-256";

const SCRAM = /^SCRAM-SHA-256\$(\d+):([^$]+)\$/;

/** How a text is hashed, if it is a verifier and not a password. */
export function methodOf(text: string): Method | undefined {
  if (SCRAM.test(text)) return "scram-sha-256";
  return /^md5[\da-f]{32}$/.test(text) ? "md5" : undefined;
}

function scram(password: string, salt = randomBytes(16), rounds = 4096): string {
  const salted = pbkdf2Sync(password.normalize("NFKC"), salt, rounds, 32, "sha256");
  const key = (name: string): Buffer => createHmac("sha256", salted).update(name).digest();
  const stored = createHash("sha256").update(key("Client Key")).digest("base64");
  return `SCRAM-SHA-256$${rounds}:${salt.toString("base64")}$${stored}:${key("Server Key").toString("base64")}`;
}

export function verifierFor(role: string, password: string, method: Method): string {
  if (methodOf(password)) return password;
  return method === "md5"
    ? `md5${createHash("md5")
        .update(password + role)
        .digest("hex")}`
    : scram(password);
}

/** With no `method`, a verifier of either kind will do. */
export function verifies(verifier: string, role: string, password: string, method?: Method): boolean {
  if (methodOf(password) || !password) return verifier === password;
  if (method && methodOf(verifier) !== method) return false;
  const [, rounds, salt] = SCRAM.exec(verifier) ?? [];
  return (
    verifier ===
    (salt ? scram(password, Buffer.from(salt, "base64"), Number(rounds)) : verifierFor(role, password, "md5"))
  );
}
