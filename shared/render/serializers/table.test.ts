import { expect, test } from "vitest";
import { repr } from "../../values/repr.ts";
import { float, toDict } from "../../values/value.ts";
import { deserialize, serialize } from "./table.ts";

const data = toDict({ s: { n: 1, f: float(2), words: "é" } });

test.each([
  ["yaml", {}, 's: {f: 2.0, n: 1, words: "\\xE9"}'],
  [
    "yaml",
    { default_flow_style: false, allow_unicode: true, indent: 4, sort_keys: false },
    "s:\n    n: 1\n    f: 2.0\n    words: é",
  ],
  ["json", { separators: [",", ":"], sort_keys: true }, '{"s":{"f":2.0,"n":1,"words":"é"}}'],
  ["python", { width: 20 }, "{'s': {'f': 2.0,\n       'n': 1,\n       'words': 'é'}}"],
  ["configparser", {}, "[s]\nn = 1\nf = 2.0\nwords = é\n\n"],
  ["toml", {}, '[s]\nn = 1\nf = 2.0\nwords = "é"\n'],
])("writes %s with %j", async (name, options, expected) => {
  expect(await serialize(name, data, toDict(options))).toBe(expected);
});

test.each([
  ["yaml", "mode: 0644", "{'mode': 420}"],
  ["toml", "a = [1, 1.0]\n[b]\nc = true", "{'a': [1, 1.0], 'b': {'c': True}}"],
  ["configparser", "[DEFAULT]\nd: 1\n[s]\n; no\nKey = a\n  b\n\n", "{'s': {'d': '1', 'key': 'a\\nb'}}"],
])("reads %s", async (name, text, expected) => {
  expect(repr(await deserialize(name, text))).toBe(expected);
});

test("refuses by name what it cannot do", async () => {
  await expect(serialize("yamlex", data)).rejects.toThrow(/'yamlex' is not available/);
  await expect(serialize("yaml", data, toDict({ canonical: true }))).rejects.toThrow(/no argument 'canonical'/);
  await expect(deserialize("python", "1")).rejects.toThrow(/only write/);
  await expect(deserialize("configparser", "[s]\nbare", undefined, "f")).rejects.toThrow(/f, line 2/);
  await expect(deserialize("toml", "a = 1\nb", undefined, "f")).rejects.toThrow(/f, line 2/);
});
