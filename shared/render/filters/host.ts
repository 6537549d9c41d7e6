// Filters that look at the machine that renders.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { codeOf } from "../../errors.ts";
import { integer, optional, text } from "../../functions/args.ts";
import { accountOf } from "../../host/accounts.ts";
import { which } from "../../host/exec.ts";
import { defineFilter, type FilterTable } from "../../jinja/filter.ts";

const value = text();
const BINARY_SHARE = 0.3;

/** What `look` finds, or undefined if the system refuses it. */
function ifReadable<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (codeOf(error)) return undefined;
    throw error;
  }
}

/** Judged by its first bytes. Undefined for what is no readable file. */
const isText = (file: string, size: number): boolean | undefined =>
  ifReadable(() => {
    if (!fs.statSync(file).isFile()) return undefined;
    const [descriptor, buffer] = [fs.openSync(file, "r"), Buffer.alloc(size)];
    const head = buffer.subarray(0, fs.readSync(descriptor, buffer));
    fs.closeSync(descriptor);
    const odd = head.toString("latin1").replace(/[ -~\s]/g, "").length;
    return !head.includes(0) && (isUtf8(head) || odd <= head.length * BINARY_SHARE);
  });

function userId(name: string | undefined): number | null {
  if (name === undefined) return process.geteuid?.() ?? null;
  const account = accountOf(name);
  return account?.name === name ? account.uid : null;
}

// Salt's manual has each of these two under another name than its code does.
const isEmpty = defineFilter({ value }, (args) => ifReadable(() => fs.statSync(args.value).size) === 0);
const isBinary = defineFilter({ value }, (args) => isText(args.value, 2048) === false);

export const hostFilters: FilterTable = {
  which: defineFilter({ value }, (args) => which(args.value) ?? null),
  get_uid: defineFilter({ value: optional(value) }, (args) => userId(args.value)),
  is_empty: isEmpty,
  is_empty_file: isEmpty,
  is_text_file: defineFilter(
    { value, blocksize: optional(integer(), 512) },
    (args) => isText(args.value, args.blocksize) === true,
  ),
  is_bin_file: isBinary,
  is_binary_file: isBinary,
  list_files: defineFilter({ value }, ({ value: folder }) => {
    const names = ifReadable(() => fs.readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? [];
    return [folder, ...names.sort().map((name) => path.join(folder, name))];
  }),
};
