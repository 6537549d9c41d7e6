import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { needsProgram } from "../../../test/support/needs.ts";
import { compareApk, compareDeb, compareRpm, satisfies } from "./versions.ts";

/** Pairs that share a start, so that what follows it decides. */
function pairs(pieces: string[], numRuns: number): [string, string][] {
  const run = fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((some) => some.join(""));
  const version = fc.record({ epoch: fc.constantFrom("", "", "", "0:", "1:"), tail: run, release: run });
  return fc
    .sample(fc.tuple(run, version, version), { seed: 1, numRuns })
    .map(([start, ...two]) => two.map((one) => `${one.epoch}1${start}${one.tail}-1${one.release}`) as [string, string]);
}

const PIECES = ["0", "1", "02", "10", "99999999999999999999", ".", "+", "~", "a", "Z", "rc"];

test.runIf(needsProgram("dpkg"))("Debian versions are ordered as dpkg orders them", () => {
  const all = pairs([...PIECES, "-1"], 300);
  const input = all.map(([a, b]) => `${a} ${["lt", "eq", "gt"][compareDeb(a, b) + 1]} ${b}\n`).join("");
  const script = 'while read -r a how b; do dpkg --compare-versions "$a" "$how" "$b" || echo "$a $how $b"; done';
  expect(execFileSync("sh", ["-c", script], { input, encoding: "utf8" })).toBe("");
});

test.runIf(needsProgram("rpm"))("RPM versions are ordered as rpm orders them", () => {
  const all = pairs([...PIECES, "^", "_"], 600);
  const script = all.map(([a, b]) => `print(rpm.vercmp("${a}", "${b}") .. " ")`).join(";");
  const answers = execFileSync("rpm", ["--eval", `%{lua:${script}}`], { encoding: "utf8" });
  expect(all.map(([a, b]) => compareRpm(a, b))).toEqual(answers.trim().split(/\s+/).map(Number));
});

test("Alpine versions follow apk's documented order", () => {
  const rising =
    `0.9 1.0_alpha 1.0_alpha2 1.0_beta 1.0_pre1 1.0_rc1 1.0 1.0-r0 1.0-r2 1.0-r10 1.0_git1 1.0_p1 1.0a 1.0.1
    1.01 1.1 1.2 1.10 2`.split(/\s+/);
  for (const [i, a] of rising.entries()) {
    for (const [j, b] of rising.entries()) expect(compareApk(a, b), `${a} and ${b}`).toBe(Math.sign(i - j));
  }
});

test.each([
  ["1.2-3", "1.2-3", {}, true],
  ["1.2-3", "1.2", {}, false],
  ["2:1.2-3", "1.2-3", {}, true],
  ["2:1.2-3", "1.2-3", { ignore_epoch: false }, false],
  ["2:1.2-3", "1.2*", {}, true],
  ["2:1.2-3", "< 1.5", {}, false],
  ["2:1.2-3", "< 1.5", { ignore_epoch: true }, true],
  ["1.2-3", ">=1.2, <2, !=1.3-1", {}, true],
  ["2.0-1", ">=1.2, <2", {}, false],
  ["1.3-1", "1.2-3", { allow_updates: true }, true],
  ["1.1-1", "1.2-3", { allow_updates: true }, false],
])("%s against %s with %o is %s", (version, conditions, leniency, expected) => {
  expect(satisfies(version, conditions, compareDeb, leniency)).toBe(expected);
});

test("an RPM version with no release stands for all of its releases", () => {
  expect(satisfies("1.2-3.el9", "1.2", compareRpm)).toBe(true);
});

test("a condition that is none is explained", () => {
  expect(() => satisfies("1", "=> 1", compareDeb)).toThrow("is not a version");
});
