// Properties over hostile input. In the suite each is a fixed, quick sample. FUZZ_SECONDS=60 runs each for that long
// from a new seed, which a failure prints and FUZZ_SEED repeats.
import fc from "fast-check";
import { test } from "vitest";
import { UserError } from "../../shared/errors.ts";

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
const seed = Number(process.env.FUZZ_SEED ?? (seconds ? Date.now() : 1));
const length = seconds ? { numRuns: 2 ** 40, interruptAfterTimeLimit: seconds * 1000 } : { numRuns: 1500 };

export function fuzz<T>(name: string, inputs: fc.Arbitrary<T>, check: (input: T) => unknown): void {
  const property = fc.asyncProperty(inputs, async (input) => void (await check(input)));
  test(name, { timeout: (seconds + 300) * 1000 }, () => fc.assert(property, { seed, ...length }));
}

/** Traces of JavaScript, which tell a user nothing. */
const UNCLEAR = /\[object \w+\]|Cannot read prop|is not a function|Cannot convert|Cannot mix|Invalid code point/;

/** What `work` gives, or undefined if it refuses with a clear `UserError`. Anything else is thrown. */
export async function unlessRefused<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UserError && !UNCLEAR.test(error.reason)) return undefined;
    throw error;
  }
}

/** Texts made of a language's own pieces, in any order. */
export const soup = (pieces: readonly string[], maxLength = 14, between = ""): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((all) => all.join(between));

/** Good texts in which a few stretches are cut out or replaced by pieces. */
export function damaged(texts: readonly string[], pieces: readonly string[]): fc.Arbitrary<string> {
  const edit = fc.tuple(fc.nat(9999), fc.nat(4), fc.constantFrom("", ...pieces));
  return fc.tuple(fc.constantFrom(...texts), fc.array(edit, { maxLength: 3 })).map(([text, edits]) =>
    edits.reduce((made, [place, cut, piece]) => {
      const at = place % (made.length + 1);
      return made.slice(0, at) + piece + made.slice(at + cut);
    }, text),
  );
}
