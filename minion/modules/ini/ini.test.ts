import fs from "node:fs";
import { expect, test } from "vitest";
import type { Keywords } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";
import { converges } from "../../../test/support/converges.ts";

const START = "top=1\n; note\n[a]\nload=x\nload=y\nflag\nlong = one\n  two\nempty =\n\n[git]\n\tname = me\n";
const TIDY = "top = 1\n; note\n\n[a]\nload = x\nload = y\nflag\nlong = one\n  two\nempty = \n\n[git]\n\tname = me\n";

test.each<[string, Keywords, string]>([
  [
    "options_present",
    { sections: { a: { new: 1 }, git: { mail: "m" } } },
    `${TIDY.replace("= \n\n", "= \nnew = 1\n\n")}\tmail = m\n`,
  ],
  ["options_present", { sections: { a: { long: "p\nq" } } }, TIDY.replace("one\n  two", "p\n\tq")],
  [
    "options_present",
    { sections: { git: { mail: "m" } }, strict: true },
    TIDY.replace("top = 1\n", "").replace("name = me", "mail = m"),
  ],
  [
    "options_absent",
    { sections: { top: null, a: ["load", "long", "empty"] } },
    "; note\n\n[a]\nflag\n\n[git]\n\tname = me\n",
  ],
  ["sections_present", { sections: ["a", "b"] }, `${TIDY}\n[b]\n`],
  ["sections_absent", { sections: ["a"] }, "top = 1\n; note\n\n[git]\n\tname = me\n"],
])("ini.%s %j writes Salt's layout, and keeps repeated and indented options", async (state, args, expected) => {
  const context = testContext();
  const name = `${context.root}/out/app.ini`;
  const onWindows = (text: string): string => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  fs.writeFileSync(name, onWindows(START));
  await converges(context, `ini.${state}`, { name, ...args });
  expect(fs.readFileSync(name, "utf8")).toBe(onWindows(expected));
});
