import fc from "fast-check";
import { expect, test } from "vitest";
import { compileTarget, TARGET_TYPES, TargetError } from "../../shared/targeting/target.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { compileRegex, regexEscape } from "../../shared/values/regex.ts";
import { toDict } from "../../shared/values/value.ts";
import { fuzz, soup, unlessRefused } from "../support/fuzz.ts";

const REGEX =
  String.raw`a b A . ^ $ | ( ) (?: (?P<n> (?P=n) (?= (?<! (?i) (?i: (?x) (?# [ [^ ] - * + ? {2} {,3} {3,1} { }
  \ \1 \b \d \W \Z \x4 \777 \U00110000 \g<n> \g<9> # ß İ 😀`.split(/\s+/);
const subject = soup([..."abA1 -\n😀"], 8);

fuzz("any regular expression works or is refused", fc.tuple(soup(REGEX, 8), soup(REGEX, 3), subject), (input) =>
  unlessRefused(() => {
    const [pattern, replacement, text] = input;
    const regex = compileRegex(pattern);
    if (regex.fullmatch(text)) expect(regex.match(text)).not.toBeNull();
    if (regex.match(text)) expect(regex.search(text)?.index).toBe(0);
    return [regex.findall(text), regex.split(text), regex.sub(replacement, text)];
  }),
);

fuzz("an escaped text matches itself", fc.oneof(soup(REGEX), fc.string({ unit: "binary" })), (text) =>
  expect(compileRegex(regexEscape(text)).fullmatch(text)).not.toBeNull(),
);

fuzz("any glob can be tried", fc.tuple(soup([..."ab*?[]!-^\\😀\uffff"]), subject), ([glob, text]) =>
  fnmatch(text, glob),
);

fuzz(
  "a glob matches as its plain translation does",
  fc.tuple(soup([..."ab*?"], 7), soup([..."ab"], 7)),
  ([glob, text]) =>
    expect(fnmatch(text, glob)).toBe(new RegExp(`^${glob.replaceAll("?", ".").replaceAll("*", ".*")}$`).test(text)),
);

const data = toDict({ os: "Debian", a: { b: [1, { c: null }], "": {} }, ipv4: ["10.0.0.1", 7], ipv6: "::1" });
const minion = { id: "web1", grains: data, pillar: data, labels: new Map([["a", "b"]]) };
const nodegroups = toDict({ a: "web* or N@b", b: ["N@a"], os: null, web: ["web(", 1], c: { a: 1 } });
const term = fc
  .tuple(
    fc.constantFrom("", ..."G@ P@ I@ J@ L@ N@ S@ E@ R@ T@ G|@ P*@ X@".split(" ")),
    soup("web os a b c : : * *: | , ( ) [ ] \\ -1 0 10.0.0.0 / 8 :: % __proto__ 😀".split(" "), 6),
  )
  .map((parts) => parts.join(""));
const compound = fc.array(fc.oneof(term, fc.constantFrom("and", "or", "not", "(", ")")), { maxLength: 6 });
const target = fc.oneof(
  fc.record({ type: fc.constant("compound"), expression: fc.oneof(term, compound) }),
  fc.record({ type: fc.constantFrom(...TARGET_TYPES), expression: fc.oneof(term, compound, fc.constant(null)) }),
);

fuzz("any target is refused, or gives an answer for a minion", target, async (one) => {
  const matches = await unlessRefused(() => compileTarget(one, { nodegroups }));
  if (matches) expect(matches(minion)).toBeTypeOf("boolean");
});

test.each(["( ", "not "])("a target of endless '%s' is refused", (word) => {
  expect(() => compileTarget({ type: "compound", expression: `${word.repeat(50_000)}a` })).toThrow(TargetError);
});

test("a grain target of endless keys is refused", () => {
  expect(() => compileTarget({ type: "grain", expression: "a:".repeat(100_000) })).toThrow(TargetError);
});

test("a glob of many stars ends", () => {
  expect(fnmatch("a".repeat(200), `${"*a".repeat(40)}*b`)).toBe(false);
});
