import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import type { Config } from "../../../shared/config/config.ts";
import { type Data, toDict } from "../../../shared/values/value.ts";
import { needsProgram } from "../../../test/support/needs.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { file } from "./file.ts";

const PASSWORD = "pä$s wörd";

function admits(content: string, settings: Record<string, Data> = {}) {
  const check = file({} as Config, toDict({ "^filename": `${scratch({ users: content })}/users`, ...settings }));
  return async (username: string, password = PASSWORD) =>
    (await check({ username, password, address: "", needsGroups: false })) !== undefined;
}

async function expectOnlyAnn(check: ReturnType<typeof admits>): Promise<void> {
  expect([await check("ann"), await check("ann", "pä$s word"), await check("anne")]).toEqual([true, false, false]);
}

test("a text file may have a BOM, CRLF or CR, blank and short lines, and no final newline", async () => {
  await expectOnlyAnn(admits(`\uFEFFann:${PASSWORD} \r\n\r\nbob:x`));
  await expectOnlyAnn(admits(`bob:x\rann:${PASSWORD}\r`));
  await expectOnlyAnn(admits(`short\n#anne:${PASSWORD}\nann:${PASSWORD}`));
});

test("a text file may have hashes in any field, and a hash is no password", async () => {
  const hash = createHash("sha256").update(PASSWORD).digest("hex");
  const settings = { "^hashtype": "sha256", "^field_separator": "|", "^username_field": 3, "^password_field": "2" };
  await expectOnlyAnn(admits(`46|${hash}|ann\n`, settings));
  expect(await admits(`46|${hash}|ann\n`, settings)("ann", hash)).toBe(false);
});

test("faulty settings are refused by name", () => {
  expect(() => admits("", { "^hashtype": "rot13" })).toThrow(/'rot13' is not supported/);
  expect(() => admits("", { "^filetype": "htdigest" })).toThrow(/\^realm/);
  expect(() => admits("", { "^username_field": 0 })).toThrow(/from 1/);
});

const htpasswd = (kind: string, password = PASSWORD) =>
  execFileSync("htpasswd", ["-ni", kind, "ann"], { input: password, stdio: "pipe" }).toString();

test.runIf(needsProgram("htpasswd")).each(["-B", "-m", "-s", "-2", "-5"])("reads what htpasswd %s writes", (kind) =>
  expectOnlyAnn(admits(htpasswd(kind), { "^filetype": "htpasswd" })),
);

test.runIf(needsProgram("htpasswd"))("DES crypt is refused, with its line", async () => {
  const check = admits(`\n${htpasswd("-d", "short")}`, { "^filetype": "htpasswd" });
  await expect(check("ann", "short")).rejects.toThrow(/users, line 2: .*htpasswd -B/);
});

test("an htdigest file counts only in its realm", async () => {
  const line = (name: string, realm: string) =>
    `${name}:${realm}:${createHash("md5").update(`${name}:${realm}:${PASSWORD}`).digest("hex")}\n`;
  const content = line("ann", "other") + line("anne", "other") + line("ann", "salt");
  await expectOnlyAnn(admits(content, { "^filetype": "htdigest", "^realm": "salt" }));
});
