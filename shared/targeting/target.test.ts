import fc from "fast-check";
import { expect, test } from "vitest";
import { type Data, toDict, toValue } from "../values/value.ts";
import { compileTarget, TargetError } from "./target.ts";

const web1 = {
  id: "web1",
  grains: toDict({
    os: "Debian",
    roles: ["web", { db: "replica" }],
    site: { rack: 7, url: "http://a:80" },
    ipv4: ["127.0.0.1", "10.1.2.3"],
    ipv6: ["fd00::1"],
  }),
  pillar: toDict({ tier: "gold" }),
};
const nodegroups = toDict({
  ids: ["web1", "web2"],
  either: "web* or db*",
  nested: "N@either and G@os:Debian",
  regex: "web\\d",
  a: "N@b",
  b: "N@a",
});
const compile = (type: string, expression: Data) =>
  compileTarget({ type, expression: toValue(expression) }, { nodegroups });

test.each<[string, Data, boolean]>([
  ["glob", "WEB*", false],
  ["list", "db1, web1", true],
  ["list", ["web"], false],
  ["pcre", "eb1", false],
  ["grain", "os:debi*", true],
  ["grain", "roles:db:replica", true],
  ["grain", "site:rack", true],
  ["grain", "site:url:http://a:80", true],
  ["grain", "site:*:7", true],
  ["grain", "*:rack:7", true],
  ["grain", "absent:*", false],
  ["grain_pcre", "os:(?:ubuntu|debian)$", true],
  ["pillar_exact", "tier:g*", false],
  ["compound_pillar_exact", "I@tier:g*", false],
  ["ipcidr", "10.0.0.0/255.0.0.0", true],
  ["ipcidr", "10.1.2.4", false],
  ["ipcidr", "fd00:0::1", true],
  ["nodegroup", "ids", true],
  ["nodegroup", "nested", true],
  ["nodegroup", "regex", true],
  ["compound", "G|@site|rack|7 and I@tier:gold and S@10.0.0.0/8", true],
  ["compound", "web* not L@web1,web2", false],
  ["compound", "not N@either", false],
  ["compound", "E@(web|db)(1|2)", true],
])("%s %j is %s", (type, expression, expected) => {
  expect(compile(type, expression)(web1)).toBe(expected);
});

test.each([
  ["compound", "web1 and", "a target is missing at its end"],
  ["compound", "web1 db1", "'and' or 'or' is missing before 'db1'"],
  ["compound", "( web1", "never closed"],
  ["compound", "web1 )", "closes nothing"],
  ["compound", "(web1 or db1)", "needs a blank"],
  ["compound", "R@%cluster", "'range' is not supported"],
  ["grain", "os", "KEY:VALUE"],
  ["grain_pcre", "os:(", "no valid regular expression"],
  ["pcre", "(", "not a valid regular expression"],
  ["ipcidr", "10.1.2.3/8", "Did you mean '10.0.0.0/8'?"],
  ["ipcidr", "10.1", "neither an IP address"],
  ["nodegroup", "nestde", "Did you mean 'nested'?"],
  ["nodegroup", "a", "a -> b -> a"],
  ["grian", "a:b", "Did you mean 'grain'?"],
])("%s %j is refused", (type, expression, message) => {
  expect(() => compile(type, expression)).toThrow(TargetError);
  expect(() => compile(type, expression)).toThrow(message);
});

test("a target says which data it needs", () => {
  expect({ ...compile("compound", "a or not N@nested") }).toMatchObject({ needsGrains: true, needsPillar: false });
  expect({ ...compile("compound", "a or J@a:b") }).toMatchObject({ needsGrains: false, needsPillar: true });
});

test("`and` binds more tightly than `or`, and `not` more than both", () => {
  const term = fc.tuple(fc.boolean(), fc.boolean());
  const property = fc.property(fc.array(fc.array(term, { minLength: 1 }), { minLength: 1 }), (groups) => {
    const words = groups.map((all) =>
      all.map(([not, hit]) => `${not ? "not " : ""}${hit ? "web1" : "x"}`).join(" and "),
    );
    return (
      compile("compound", words.join(" or "))(web1) === groups.some((all) => all.every(([not, hit]) => not !== hit))
    );
  });
  fc.assert(property, { seed: 1 });
});
