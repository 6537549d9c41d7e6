import { expect, test } from "vitest";
import { float, toDict } from "../values/value.ts";
import { joinEntries, jsonEntry, jsonLayout, jsonText } from "./json.ts";

const all = [...toDict({ db1: { b: [float(1), {}], a: "é\x85\n" }, wéb: {}, wéb2: null })];

test.each([-1, 0, 2, "pretty"] as const)(
  "entries that are written apart join to the same text: indent %s",
  (indent) => {
    const layout = jsonLayout(indent);
    for (const pairs of [[], all.slice(0, 1), all]) {
      const entries = pairs.map(([key, value]) => jsonEntry(String(key), value, layout));
      expect(joinEntries(entries, layout).toString()).toBe(`${jsonText(new Map(pairs), layout)}\n`);
    }
  },
);
