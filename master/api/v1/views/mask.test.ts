import { expect, test } from "vitest";
import { float, toDict, toValue } from "../../../../shared/values/value.ts";
import { Mask } from "./mask.ts";

const M = "********";

test.each([
  ["+db_password = hunter2\n+port = 5432", `+db_password = ${M}\n+port = 5432`],
  ['{"apiKey": "a b c", "n": 1}', `{"apiKey": ${M}, "n": 1}`],
  ["mysql --password=hunter2 -u root", `mysql --password=${M} -u root`],
  ["postgres://app:hunter2@db:5432/x", `postgres://app:${M}@db:5432/x`],
  ["Authorization: Bearer abc.def", `Authorization: Bearer ${M}`],
  [
    "-----BEGIN EC PRIVATE KEY-----\n+abc\n+-----END EC PRIVATE KEY-----",
    `-----BEGIN EC PRIVATE KEY-----${M}-----END EC PRIVATE KEY-----`,
  ],
])("masks %j by its look", (text, masked) => {
  expect(new Mask().text(text)).toBe(masked);
});

test.each(["PasswordAuthentication no", "http://web:80/a@b", "The token has expired.", "password:\nnext"])(
  "leaves %j",
  (text) => {
    expect(new Mask().text(text)).toBe(text);
  },
);

test("knows a pillar's secrets wherever they turn up, and not its other values", () => {
  const pillar = {
    db: { "root-password": "s3cr3t!", user: "shopper" },
    private_key: "first line\nsecond line",
    pass: "ab",
  };
  const mask = new Mask().knowing(toDict({ pillar }));
  expect(mask.text("shopper s3cr3t! ab\n+first line\n+second line")).toBe(`shopper ${M} ab\n+${M}\n+${M}`);
});

test("masks by name at any depth, and the changes that are a secret function's answer", () => {
  const results = {
    a: { name: "look", result: true, changes: { "pillar.items": { x: 1 } } },
    b: [{ token: { id: 7 } }],
  };
  expect(new Mask().data(toValue(results))).toEqual({
    a: { name: "look", result: true, changes: M },
    b: [{ token: { id: M } }],
  });
});

test("gives JSON for every value", () => {
  const odd = new Map().set(1, [float(2), 2n ** 70n, Number.NaN, Buffer.from("hi"), null]).set("__proto__", true);
  expect(JSON.stringify(new Mask().data(odd))).toBe(
    '{"1":[2,"1180591620717411303424","nan","hi",null],"__proto__":true}',
  );
});
