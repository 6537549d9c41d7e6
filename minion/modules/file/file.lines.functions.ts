// Writing lines that are given whole.
import fs from "node:fs";
import { anyValue, type Bound, listOf, optional, rest, secret } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { str } from "../../../shared/values/repr.ts";
import { readPart } from "./content.ts";
import { anyPath, existing, statOf } from "./paths.ts";
import { ensureParent } from "./permissions.ts";
import { joinLines, TextFile } from "./text-file.ts";

const args = {
  path: anyPath("The file."),
  lines: secret(rest(anyValue("The lines."))),
  args: optional(secret(listOf(anyValue(), "The lines, by name."))),
};

const linesOf = (given: Bound<typeof args>): string[] => (given.args ?? given.lines).map(str);

export const write = defineFunction({
  summary: "Replace a file with some lines.",
  effect: "idempotent",
  args,
  run(given) {
    const [{ path }, lines] = [given, linesOf(given)];
    ensureParent(path, false);
    // The kernel's files and devices cannot be replaced, only written.
    if (/^\/(proc|sys)\//.test(path) || statOf(path)?.isFile() === false) fs.writeFileSync(path, joinLines(lines));
    else replaceFile(path, joinLines(lines));
    return `Wrote ${lines.length} lines to "${path}"`;
  },
});

export const append = defineFunction({
  summary: "Add lines to the end of a file.",
  notes: "It is one write at the end, so that several processes may add to one file.",
  args,
  run(given) {
    const [{ path }, lines] = [given, linesOf(given)];
    const { size } = existing(path);
    const tail = size ? readPart(path, 2, Math.max(size - 2, 0)).toString() : "\n";
    const added = (tail.endsWith("\n") ? "" : "\n") + joinLines(lines);
    fs.appendFileSync(path, tail === "\r\n" ? added.replace(/\r?\n/g, tail) : added);
    return `Wrote ${lines.length} lines to "${path}"`;
  },
});

export const prepend = defineFunction({
  summary: "Add lines to the start of a file.",
  args,
  run(given) {
    const [file, lines] = [new TextFile(given.path), linesOf(given)];
    ensureParent(file.path, false);
    file.write(joinLines(lines) + file.text);
    return `Prepended ${lines.length} lines to "${file.path}"`;
  },
});
