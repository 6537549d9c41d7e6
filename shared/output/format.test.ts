import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseJson } from "../values/json.ts";
import { type Data, toValue } from "../values/value.ts";
import { formatOutput, type OutputOptions } from "./format.ts";
import { OUTPUTTER_NAMES } from "./output.options.ts";
import recorded from "./recorded.json";

const format = (data: Data, options: OutputOptions): Promise<string> => formatOutput(toValue(data), options);

const state = (id: string, name: string, fields: object): Data => ({
  [`file_|-${id}_|-${name}_|-managed`]: { result: true, changes: {}, comment: "", __sls__: "web", ...fields },
});

test.each(recorded.cases)("prints $data as Salt does with $options", async ({ data, options, text }) => {
  expect(await format(recorded.data[data as keyof typeof recorded.data], options as OutputOptions)).toBe(text);
});

describe("highstate", () => {
  const outputter = "highstate";

  test("shows what is no state result, and hides nothing", async () => {
    expect(await format({ web1: { answer: 42 }, web2: "text" }, { outputter })).toBe(
      "web1:\n    ----------\n    answer:\n        42\nweb2:\n    text",
    );
    expect(await format(["a"], { outputter })).toBe("- a");
  });

  test("takes a minion named data or return for a minion", async () => {
    const text = await format({ data: state("a", "a", {}), return: state("b", "b", {}) }, { outputter });
    expect(text.match(/^Summary for .*/gm)).toEqual(["Summary for data", "Summary for return"]);
  });

  test("shows the states of one list of names as one, and still counts each", async () => {
    const web1 = Object.assign({}, ...["/a", "/b", "/c"].map((name) => state("files", name, { changes: { name } })));
    const text = await format({ web1 }, { outputter, compressIds: true });
    expect(text.match(/ID: .*/g)).toEqual(["ID: files (3)"]);
    expect(text).toContain("Succeeded: 3 (changed=3)");
  });
});

describe("control characters", () => {
  const controls = fc.string({ unit: fc.constantFrom(..."\x1b\x07\x00\b\r\n\x7f\x9b[]0;mxé") });

  test("never reach a terminal, through any outputter", async () => {
    const holds = fc.asyncProperty(controls, fc.constantFrom(...OUTPUTTER_NAMES), async (text, outputter) => {
      const results = state(text, text, {
        comment: text,
        changes: { [text]: text },
        warnings: [text],
        start_time: text,
      });
      for (const data of [{ [text]: results }, { [text]: [text] }, { minions: [text] }, { [text]: text }]) {
        expect(await format(data, { outputter, terminal: true })).not.toMatch(/[^\P{Cc}\n\t]/u);
      }
    });
    await fc.assert(holds, { seed: 1, numRuns: 200 });
  });

  test("survive in JSON, and in text that goes to a pipe", async () => {
    const text = "a\x1b[31m\x9bb";
    expect(parseJson(await format(text, { outputter: "json" }))).toBe(text);
    expect(await format(text, { outputter: "txt" })).toBe(text);
  });

  test("pass if they only colour and that was asked for", async () => {
    expect(await format("\x1b[31mred\x1b]0;title\x07\x1b[2J", { keepColours: true })).toBe("\x1b[31mred?]0;title??[2J");
  });
});
