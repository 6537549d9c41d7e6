import { expect, onTestFinished, test } from "vitest";
import { adoptLimits } from "./config/limits.options.ts";
import { encode } from "./protocol/codec.ts";
import { checkWeight } from "./protocol/weight.ts";
import { compileRegex, RE } from "./values/regex.ts";
import { withTargetAllowance } from "./values/regex-guard.ts";
import { toDict } from "./values/value.ts";

function adopt(options: Record<string, number>): void {
  adoptLimits({ role: "master", id: "m", directory: "/", root: "/", written: toDict(options), places: new Map() });
}

function lower(options: Record<string, number>): void {
  adopt(options);
  onTestFinished(() => adopt({}));
}

test("a limit that could not hold is refused", () => {
  expect(() => adopt({ max_yaml_depth: 9999 })).toThrow("max_yaml_depth must be above 0 and at most 450.");
  expect(() => adopt({ max_template_steps: 0 })).toThrow("max_template_steps must be above 0.");
});

test.each([
  "(a+)+b",
  "(a|aa)*b",
  "(a+) (?#c) {2,}b",
  `${"a*".repeat(20)}b`,
  `${"a?".repeat(60)}a{60}b`,
  `${"(?:a|[ab])".repeat(60)}b`,
])("%s is stopped, and still works", (pattern) => {
  const [regex, text] = [compileRegex(pattern, RE.VERBOSE), "a".repeat(80)];
  lower({ max_regex_seconds: 0.02 });
  for (const use of ["search", "match", "fullmatch", "findall"] as const) {
    expect(() => regex[use](text)).toThrow("(max_regex_seconds)");
  }
  adopt({});
  expect(regex.search("b")?.[0]).toBe(pattern.startsWith("(a|") || pattern.startsWith("a*") ? "b" : undefined);
});

test("a target's quick matches add up", () => {
  lower({ max_target_seconds: 0.02 });
  const forEver = (): never => {
    for (;;) compileRegex("a*a*b").match("a".repeat(200));
  };
  expect(() => withTargetAllowance(forEver)).toThrow("(max_target_seconds)");
});

test("a frame is weighed by its values, and not by the bytes of its texts", () => {
  const limit = 1 << 20;
  const mappings = Array.from({ length: 50_000 }, () => new Map());
  const payloads = ["\x80".repeat(9), "Ā".repeat(99_000), Buffer.alloc(500_000, 0x80), 0x8080, 2n ** 70n, 0.1];
  checkWeight(encode([payloads, mappings.slice(10_000)]), limit);
  expect(() => checkWeight(encode([payloads, mappings]), limit)).toThrow("too many values");
});
