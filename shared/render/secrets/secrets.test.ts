import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { testContext } from "../../../test/support/context.ts";
import { needsProgram } from "../../../test/support/needs.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { call } from "../../functions/call.ts";
import type { Context } from "../../functions/context.ts";
import { toPlain } from "../../values/value.ts";
import { renderSls } from "../pipeline.ts";

// Made by libsodium, with crypto_box_seal and crypto_secretbox_easy.
const SK = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";
const SEALED = "q3f+I3q+Hjsu4yKhglTOx2fSTvCOnesN65m0N6gPsHo2I4KD3e9MWE2zT530HK35rYod+BOwFoC9";
const BOXED = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADCBGbeGDC183wxoy6hFxczrNVDLr3dBBOA==";

const render = async (context: Context, source: string) =>
  toPlain((await renderSls(context, { source, path: "s.sls" })).data);

test("nacl reads what libsodium wrote", async () => {
  const sealed = testContext({ options: { "nacl.config": { sk: SK } } });
  expect(await render(sealed, `#!yaml|nacl\na: [plain, 'NACL[${SEALED}]']`)).toEqual({ a: ["plain", "pässword"] });
  const boxed = testContext({ options: { "nacl.config": { sk: SK, box_type: "secretbox" } } });
  expect(await render(boxed, `#!yaml|nacl\na: NACL[${BOXED}]`)).toEqual({ a: "pässword" });
  await expect(render(sealed, `#!yaml|nacl\na: NACL[${BOXED}]`)).rejects.toThrow(/s.sls, line 2: .*not be decrypted/);
});

test("nacl makes keys, keeps them, and reads its own boxes", async () => {
  const context = testContext();
  const sk_file = `${context.root}/out/key`;
  await call(context, "nacl.keygen", [sk_file]);
  const key = fs.readFileSync(sk_file, "utf8");
  expect(fs.statSync(sk_file).mode & 0o777).toBe(0o600);
  await expect(call(context, "nacl.keygen", [sk_file])).rejects.toThrow(/already exists/);
  expect(fs.readFileSync(sk_file, "utf8")).toBe(key);

  const sealed = await call(context, "nacl.enc", ["word"], { pk_file: `${sk_file}.pub` });
  expect(await call(context, "nacl.dec", [sealed], { sk_file })).toBe("word");
  await call(context, "nacl.enc_file", [sk_file, `${sk_file}.box`], { key: SK });
  expect(await call(context, "nacl.dec_file", [`${sk_file}.box`], { sk: SK, box_type: "secretbox" })).toBe(key);
  await expect(call(context, "nacl.dec", [sealed])).rejects.toThrow(/no nacl key/);
});

test.runIf(needsProgram("gpg", "gpgconf"))("gpg decrypts values, and says where it cannot", async () => {
  const [home, emptyHome] = [scratch(), scratch()];
  for (const folder of [home, emptyHome]) {
    fs.chmodSync(folder, 0o700);
    onTestFinished(() => void spawnSync("gpgconf", ["--homedir", folder, "--kill", "gpg-agent"]));
  }
  const gpg = (args: string[], input = "") =>
    execFileSync("gpg", ["--homedir", home, "--batch", ...args], { input, encoding: "utf8", stdio: "pipe" });
  gpg(["--passphrase", "", "--quick-generate-key", "saltern-test", "future-default"]);
  const message = gpg(["--armor", "--encrypt", "--recipient", "saltern-test"], "pässword\n");
  const source = `#!yaml|gpg\nplain: text\ndeep:\n- ${JSON.stringify(`is ${message}`)}\n- '${message.trim().replaceAll("\n", "\\n")}'\n`;

  expect(await render(testContext({ options: { gpg_keydir: home } }), source)).toEqual({
    plain: "text",
    deep: ["is pässword", "pässword"],
  });
  await expect(render(testContext({ options: { gpg_keydir: emptyHome } }), source)).rejects.toThrow(
    /s.sls, line 4: .*could not be decrypted/,
  );
  const lenient = testContext({ options: { gpg_keydir: emptyHome, gpg_decrypt_must_succeed: false } });
  expect(JSON.stringify(await render(lenient, source))).toContain("BEGIN PGP MESSAGE");
  expect(lenient.logged.join()).toContain("could not be decrypted");
});
