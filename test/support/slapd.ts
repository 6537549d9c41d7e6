// A real OpenLDAP on loopback, for dc=example,dc=test.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { claimPort } from "./ports.ts";
import { until } from "./scratch.ts";

export const SLAPD = "/usr/sbin/slapd";
export const BASE = "dc=example,dc=test";

/** `bind_anon_dn` is what many directories do: a name with an empty password binds, as nobody. */
const configuration = (folder: string): string => `
${["core", "cosine", "nis", "inetorgperson"].map((name) => `include /etc/ldap/schema/${name}.schema`).join("\n")}
modulepath /usr/lib/ldap
moduleload back_mdb
allow bind_anon_dn
TLSCertificateFile ${folder}/cert.pem
TLSCertificateKeyFile ${folder}/key.pem
database mdb
suffix "${BASE}"
directory ${folder}
dbnosync
access to attrs=userPassword by anonymous auth by * none
access to * by * read
`;

const listens = (port: number): Promise<boolean> =>
  new Promise((resolve) => {
    const socket = net.connect(port, "127.0.0.1", () => resolve(Boolean(socket.destroy())));
    socket.on("error", () => resolve(false));
  });

/** Its certificate is for 127.0.0.1, and signed by itself. */
export async function startSlapd(ldif: string) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-slapd-"));
  const run = (program: string, words: string, input = "") =>
    execFileSync(program, words.split(" "), { cwd: folder, input, stdio: "pipe" });
  const subject = "-subj /CN=directory -addext subjectAltName=IP:127.0.0.1";
  run("openssl", `req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem ${subject}`);
  fs.writeFileSync(`${folder}/slapd.conf`, configuration(folder));
  run("/usr/sbin/slapadd", "-f slapd.conf", ldif);
  const [port, tlsPort] = [await claimPort(), await claimPort()];
  const urls = `ldap://127.0.0.1:${port} ldaps://127.0.0.1:${tlsPort}`;
  const child = spawn(SLAPD, ["-d", "0", "-f", `${folder}/slapd.conf`, "-h", urls], { stdio: "ignore" });
  const ended = once(child, "exit");
  await until("slapd", async () => (await listens(port)) && listens(tlsPort));
  async function stop(): Promise<void> {
    child.kill("SIGKILL");
    await ended;
    fs.rmSync(folder, { recursive: true });
  }
  return { port, tlsPort, certificate: `${folder}/cert.pem`, stop };
}
