import v8 from "node:v8";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_LIMITS, limits, MIB } from "../limits.ts";
import { formatFilters } from "../render/filters/formats.ts";
import { listFilters } from "../render/filters/lists.ts";
import { renderTemplate } from "./render.ts";

const render = async (source: string): Promise<string> =>
  (await renderTemplate(source, { file: "t.sls", filters: { ...formatFilters, ...listFilters } })).text;

const doubled = (name: string, pair = "[@, @]", times = 40): string =>
  `{% set ${name} = 1 %}${`{% set ${name} = ${pair.replaceAll("@", name)} %}`.repeat(times)}`;

describe("a hugely shared value", () => {
  test.each([
    ...["a", "a ~ ''", "'%s' % [a]", "'{}'.format(a)", "a | join", "([[1] * 999] * 999) | join"].map((use) => [
      "[@, @]",
      use,
    ]),
    ...["tojson", "json", "yaml", "string", "pprint", "flatten"].map((filter) => ["[@, @]", `a | ${filter}`]),
    ["{'x': @, 'y': @}", "a | yaml"],
    ["namespace(x=@, y=@)", "a"],
    ["namespace(x=@, y=@)", "a | json"],
    ["(@, @)", "{a: 1} | length"],
  ])("%s is refused in %s", async (pair, use) => {
    Object.assign(limits, { max_template_values: 10_000 });
    onTestFinished(() => void Object.assign(limits, DEFAULT_LIMITS));
    await expect(render(`${doubled("a", pair)}\n{{ ${use} }}`)).rejects.toThrow(
      /t\.sls, line 2: .*max_template_values/,
    );
  });

  test("is refused under the defaults, and for its texts too", async () => {
    await expect(render(`${doubled("a")}{{ a | yaml }}`)).rejects.toThrow("(max_template_values)");
    await expect(render("{{ (['a' * 1000000] * 1000) | json }}")).rejects.toThrow("(max_template_output)");
  });

  test("can be compared and picked from", async () => {
    const uses = "{{ a == b, a in [1, b], [a, 1] < [b, 2], [a, a] == [b, b[0]], a[0] | length }}";
    expect(await render(doubled("a") + doubled("b") + uses)).toBe("(True, True, True, False, 2)");
  });

  test("is no bar to one that is small, or holds itself", async () => {
    expect(await render(`${doubled("a", "[@, @]", 2)}{% do a.append(a) %}{{ a }}`)).toBe("[[1, 1], [1, 1], [...]]");
  });
});

describe("memory", () => {
  /** Makes the heap seem to allow about so much more. */
  function leave(bytes: number): void {
    const real = v8.getHeapStatistics;
    const heap_size_limit = 48 * MIB + (real().used_heap_size + bytes) / 0.7;
    const spy = vi.spyOn(v8, "getHeapStatistics").mockImplementation(() => ({ ...real(), heap_size_limit }));
    onTestFinished(() => spy.mockRestore());
  }

  test.each(["[i] * 500000", "range(100000) | list", "([i ~ 'a' * 1000000] * 4) | join"])(
    "a hoard of %s is refused at its line",
    async (part) => {
      leave(20 * MIB);
      const source = `{% set all = [] %}\n{% for i in range(1000) %}{% do all.append(${part}) %}{% endfor %}`;
      await expect(render(source)).rejects.toThrow(/t\.sls, line 2: .*\(worker_memory\)/);
    },
  );

  test("what a template has let go of does not count", async () => {
    leave(60 * MIB);
    const source = "{% for i in range(40) %}{% set one = ([i ~ 'a' * 1000000] * 4) | join %}{% endfor %}done";
    expect(await render(source)).toBe("done");
  });
});
