import { expect, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { type Dict, toPlain } from "../values/value.ts";
import { renderSls, renderText } from "./pipeline.ts";

const sls = (source: string | Uint8Array) => ({ source, path: "app/web/init.sls", sls: "app.web" });

test("a file with a BOM and CRLF gives its data, with places", async () => {
  const { data, places } = await renderSls(testContext(), sls(Buffer.from("\uFEFF#!yaml\r\na: 1\r\nb: 2")));
  expect(toPlain(data)).toEqual({ a: 1, b: 2 });
  expect(places.of(data as Dict, "b")).toEqual({ file: "app/web/init.sls", line: 3 });
});

test.each([
  ["#!py\ndef run(): pass", /line 1: The renderer 'py' is not available/],
  ["#!jinja|yml\na: 1", /Did you mean 'yaml'/],
  ["#!yaml|jinja\na: 1", /'jinja' takes text/],
  [Buffer.from("a: 1\nb: \xe9\n", "latin1"), /line 2: .*UTF-8/],
])("explains mistake %#", async (source, message) => {
  await expect(renderSls(testContext(), sls(source))).rejects.toThrow(message);
});

test("the options choose and limit the renderers", async () => {
  const context = testContext({ options: { renderer: "yaml", renderer_blacklist: ["jinja"] } });
  expect(toPlain((await renderSls(context, sls("a: '{{ b }}'"))).data)).toEqual({ a: "{{ b }}" });
  await expect(renderSls(context, sls("#!jinja|yaml\na: 1"))).rejects.toThrow(/ruled out/);
  await expect(renderText(context, { ...sls("x"), renderer: "mako" })).rejects.toThrow(/'mako' is not available/);
});
