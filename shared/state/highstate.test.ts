import path from "node:path";
import { expect, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { scratch } from "../../test/support/scratch.ts";
import { matchTop } from "./highstate.ts";

async function matches(files: Record<string, string>, options = {}) {
  const root = scratch({ "base/x": "", "dev/x": "", "qa/x": "", ...files });
  const file_roots = Object.fromEntries(["base", "dev", "qa"].map((name) => [name, [path.join(root, name)]]));
  return Object.fromEntries(await matchTop(testContext({ options: { file_roots, ...options } })));
}

const TOPS = {
  "base/top.sls": "base: {'*': [core]}\ndev: {'*': [from-base]}\nqa: {'*': [fallback]}\n",
  "dev/top.sls": "base: {'*': [intruder]}\ndev: {'*': [own]}\n",
};

test.each([
  [{}, { base: ["core"], dev: ["from-base"], qa: ["fallback"] }],
  [{ top_file_merging_strategy: "same" }, { base: ["core"], dev: ["own"], qa: ["fallback"] }],
  [
    { top_file_merging_strategy: "merge_all" },
    { base: ["core", "intruder"], dev: ["from-base", "own"], qa: ["fallback"] },
  ],
  [{ saltenv: "dev" }, { dev: ["own"] }],
  [{ env_order: ["dev"] }, { dev: ["own"] }],
])("top files of several environments with %j", async (options, expected) => {
  expect(await matches(TOPS, options)).toEqual(expected);
});

test("includes, subfilters and names of another environment", async () => {
  const found = await matches({
    "base/top.sls":
      "include: [tops.*]\nbase:\n  '*':\n    - core\n    - dev: tools\n    - subfilter: {'node*': [n], db: [d]}\n",
    "base/tops/more.sls": "base:\n  'L@node1,node2': [listed]\n",
  });
  expect(found).toEqual({ base: ["core", "n", "listed"], dev: ["tools"] });
});

test("a malformed top file is named", async () => {
  await expect(matches({ "base/top.sls": "base:\n  - core\n" })).rejects.toThrow(/top.sls.*'base' must map targets/);
});
