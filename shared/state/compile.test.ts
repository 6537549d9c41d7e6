import { expect, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { decode, encode } from "../protocol/codec.ts";
import { compileSls } from "./compile.ts";
import { field, placeOf } from "./low.ts";

const compile = (files: Record<string, string>, options = {}) =>
  compileSls(testContext({ files, options }), { sls: ["a"] });

test("every error of a tree comes at once, with its file and line", async () => {
  const { states, errors } = await compile({
    "a.sls": "include:\n  - b\n  - wbeserver\nextend:\n  sharde:\n    test.nop: []\nshared: test.nop\n",
    "b.sls": [
      "shared: test.nop",
      "colon:\n  test.nop:",
      "dotted:\n  test.nop:\n    - require:\n      - test.nop: shared",
      "mirrored:\n  test.nop:\n    - watch_in:\n      - file: shared",
    ].join("\n"),
    "webserver.sls": "",
  });
  expect(states).toEqual([]);
  expect(errors).toEqual([
    expect.stringMatching(/^b.sls, line 1: .*'shared'.*'base:a' \(line 7\).*'base:b'/),
    expect.stringMatching(/^b.sls, line 3: .*leave out its colon/),
    expect.stringMatching(/^a.sls, line 3: .*'wbeserver'.*Did you mean 'webserver'/),
    expect.stringMatching(/^a.sls, line 5: Cannot extend ID 'sharde'.*Did you mean 'shared'/),
    expect.stringMatching(/^b.sls, line 6: .*Did you mean 'test: shared'/),
    expect.stringMatching(/^b.sls, line 10: .*Did you mean 'test: shared'/),
  ]);
});

test("compiled states survive the wire, and an extended argument keeps its own place", async () => {
  const { states } = await compile({
    "a.sls": "include: [b]\nextend:\n  one:\n    test:\n      - comment: later\n",
    "b.sls": "one:\n  test.nop:\n    - comment: first\n    - names: [x, y]\n",
  });
  expect(decode(encode(states))).toEqual(states);
  const places = states.map((low) => [placeOf(low), placeOf(low, "comment")]);
  const expected = [
    { file: "b.sls", line: 2 },
    { file: "a.sls", line: 5 },
  ];
  expect(places).toEqual([expected, expected]);
});

test("declarations that share a YAML anchor stay apart", async () => {
  const { states, errors } = await compile({
    "a.sls": "one:\n  test.nop: &same\n    - comment: x\ntwo:\n  test.nop: *same\n",
  });
  expect(errors).toEqual([]);
  expect(states.map((low) => low.get("order"))).toEqual([10000, 10001]);
});

test("without state_auto_order, states run by module and name", async () => {
  const { states } = await compile({ "a.sls": "z: test.nop\na: test.nop\nm: cmd.wait\n" }, { state_auto_order: false });
  expect(states.map((low) => field(low, "__id__"))).toEqual(["m", "a", "z"]);
});
