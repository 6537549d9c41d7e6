import fc from "fast-check";
import { expect, test } from "vitest";
import { toJson } from "./json.ts";
import { type Dict, float, tuple, type Value } from "./value.ts";

const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("0", "10", "9a", "__proto__", "toJSON", "\ud800"));
const usual = fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null));
const rare = fc.oneof(
  fc.double().map(float),
  fc.maxSafeInteger(),
  fc.constant(2n ** 70n),
  fc.constant(Buffer.from("é")),
);
const scalar = fc.oneof({ arbitrary: usual, weight: 8 }, { arbitrary: rare, weight: 1 });
const { value } = fc.letrec<{ value: Value }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 6 },
    scalar,
    fc.array(tie("value"), { maxLength: 3 }).map((items) => (items.length === 2 ? tuple(items) : items)),
    fc.array(fc.tuple(fc.oneof(text, scalar), tie("value")), { maxLength: 3 }).map((pairs): Dict => new Map(pairs)),
  ),
}));

const seeded = { seed: 1, numRuns: 2000 };

test("JavaScript's writer is used only where it gives the same text", () => {
  const property = fc.property(value, fc.integer({ min: 0, max: 12 }), (one, indent) => {
    // Naming the separators rules it out.
    expect(toJson(one, { indent })).toBe(toJson(one, { indent, separators: [",", ": "] }));
  });
  fc.assert(property, seeded);
});
