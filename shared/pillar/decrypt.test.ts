import { expect, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { call } from "../functions/call.ts";
import { keyPair, toBase64 } from "../render/secrets/boxes.ts";
import { toPlain } from "../values/value.ts";

test("only the listed paths are decrypted, and only by the listed renderers", async () => {
  const { secretKey, publicKey } = keyPair();
  const keys = { "nacl.config": { sk: toBase64(secretKey), pk: toBase64(publicKey) } };
  const sealed = `NACL[${await call(testContext({ options: keys }), "nacl.enc", ["clear"])}]`;
  const pillarFiles = {
    "top.sls": "base: {'*': [p]}",
    "p.sls": JSON.stringify({ a: { b: sealed, c: sealed } }, null, 1),
  };
  const options = { ...keys, decrypt_pillar: [{ "a:b": "nacl" }, "absent"] };

  const allowed = testContext({ pillarFiles, options: { ...options, decrypt_pillar_renderers: ["nacl"] } });
  const items = await call(allowed, "pillar.items", [], { pillar: { d: sealed }, pillar_enc: "nacl" });
  expect(toPlain(items)).toEqual({ a: { b: "clear", c: sealed }, d: "clear" });
  const refused = await testContext({ pillarFiles, options }).pillar.compile();
  expect(toPlain(refused)).toMatchObject({ _errors: [expect.stringContaining("'a:b'")] });
});
