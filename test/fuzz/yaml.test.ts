import fc from "fast-check";
import { expect } from "vitest";
import { readWithLibrary } from "../../shared/render/yaml/construct.ts";
import { readFast } from "../../shared/render/yaml/fast.ts";
import { loadYaml } from "../../shared/render/yaml/load.ts";
import { repr } from "../../shared/values/repr.ts";
import { damaged, fuzz, soup, unlessRefused } from "../support/fuzz.ts";

const PIECES = [
  ..."a b 1 0x 0b_ 1:2 .5 ~ : - ? , [ ] { } ' \" \\ \\x \\U00110000 # | > |+ >- |2 &a *a << ! % @ --- ... é 😀".split(
    " ",
  ),
  ...[": ", "- ", " #", " ", "  ", "\t", "\n", "\n", "\n  ", "\n- ", "\u00a0", "\u2028", "\x85", "!!int ", "!!set "],
];
const DOCUMENTS = [
  "---\nweb:\n  cmd.run:\n  - name: |\n      a\n\n      b\n  - env: {A: 'x', b: [1, \"y\\n\"]}  # c\n",
  "a: >-\n  c\n  d\n\n   e\nb:\n  - - 1\n    - k: v\n      l: ~\n",
  "- 'it''s'\n- \"\\u00e9\": 0644\n- [a, {b: c}]\n- |+\n  x\n\n",
  "a: &a {x: 1}\nb:\n  <<: *a\n  y: !!str 2\n",
];
const texts = fc.oneof(soup(PIECES), damaged(DOCUMENTS, PIECES));

fuzz("any text loads or is refused", texts, (text) => unlessRefused(() => loadYaml(text)));

fuzz("the fast path gives what the library gives, or gives up", texts, (text) => {
  const fast = readFast(text);
  if (fast !== undefined) expect(repr(fast)).toBe(repr(readWithLibrary(text)));
});
