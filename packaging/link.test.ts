import { expect, test } from "vitest";
import { linkChunks } from "./link.ts";

/** What `result` is in a main chunk that imports `value` and `change`, and calls `change` first. */
async function resultWith(shared: string): Promise<unknown> {
  const chunks = new Map([
    ["./chunk-A.js", `${shared}\nexport {\n  value2 as value,\n  change\n};\n`],
    [
      "./main.js",
      'import {\n  value as module,\n  change\n} from "./chunk-A.js";\nimport path from "node:path";\nchange();\n' +
        'var result = path.join("a", String(module));\nexport {\n  result\n};\n',
    ],
  ]);
  const linked = new Map(await linkChunks(chunks));
  const load = (name: string): Record<string, unknown> => {
    const module = { exports: {} };
    if (!linked.has(name)) return process.getBuiltinModule(name) as never;
    new Function("module", "exports", "require", linked.get(name) ?? "")(module, module.exports, load);
    return module.exports;
  };
  return load("./main.js").result;
}

test("a name that never changes is imported, whatever the chunks call their own", async () => {
  expect(await resultWith("var module = 1;\nvar value2 = module;\nfunction change() {\n}")).toBe("a/1");
});

test.each(["value2 = 2", "value2++", "++value2", "value2 += 1", "[value2] = [2]", "({ a: value2 } = { a: 2 })"])(
  "a name that changes by %s stays live",
  async (statement) => {
    expect(await resultWith(`var value2 = 1;\nfunction change() {\n  ${statement};\n}`)).toBe("a/2");
  },
);
