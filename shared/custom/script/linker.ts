// Runs TypeScript and JavaScript files with what they import. Node's own loader will not do: it strips no types,
// never forgets a file, and cannot import one from a single-file program.
import { Console } from "node:console";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import vm from "node:vm";
import { transform } from "sucrase";
import { codeOf, messageOf, UserError } from "../../errors.ts";
import { decodeText } from "../../host/text.ts";
import { shownPath, stamp } from "../files.ts";
import * as api from "./api.ts";

const ENDINGS = [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json"];

/** Standard output carries a command's result. */
const toStandardError = new Console(process.stderr);

function resolve(specifier: string, from: string): string {
  const base = path.resolve(path.dirname(from), specifier);
  const endings = ENDINGS.flatMap((ending) => [base + ending, path.join(base, `index${ending}`)]);
  const found = [base, base.replace(/js$/, "ts"), ...endings].find(
    (file) => fs.existsSync(file) && fs.statSync(file).isFile(),
  );
  if (found) return found;
  throw new Error(`There is no '${specifier}' to import. Is it in the tree, and is its folder synced?`);
}

function installed(specifier: string, from: string): unknown {
  try {
    return createRequire(from)(specifier);
  } catch (error) {
    if (codeOf(error) !== "MODULE_NOT_FOUND") throw error;
    throw new Error(
      `The package '${specifier}' is not installed in a node_modules folder above ${path.dirname(from)}.`,
    );
  }
}

/** Every line stays where it was, so stack traces need no source map. */
function toCommonJs(source: string, file: string): string {
  try {
    const types = file.endsWith("ts") ? (["typescript"] as const) : [];
    return transform(source, { transforms: [...types, "imports"], disableESTransforms: true }).code;
  } catch (error) {
    const line = (error as { loc?: { line: number } }).loc?.line;
    throw new UserError(`SyntaxError: ${messageOf(error).replace(/ \(\d+:\d+\)$/, "")}`, {
      file: shownPath(file),
      line,
    });
  }
}

function parseData(source: string, file: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    throw new UserError(messageOf(error), { file: shownPath(file) });
  }
}

/** Each file runs once in a linker, so what a module keeps lasts as long as the linker is used. */
export class Linker {
  readonly #modules = new Map<string, { exports: unknown }>();
  readonly #stamps = new Map<string, string>();

  /** Whether a file that it ran has changed since. */
  get isStale(): boolean {
    return [...this.#stamps].some(([file, was]) => stamp(file) !== was);
  }

  /** A file's exports. */
  run(file: string): unknown {
    const known = this.#modules.get(file);
    if (known) return known.exports;
    const module = { exports: {} as unknown };
    this.#modules.set(file, module);
    this.#stamps.set(file, stamp(file));
    try {
      const source = decodeText(fs.readFileSync(file), shownPath(file));
      if (file.endsWith(".json")) module.exports = parseData(source, file);
      else this.#evaluate(toCommonJs(source, file), file, module);
    } catch (error) {
      this.#modules.delete(file);
      throw error;
    }
    return module.exports;
  }

  #evaluate(code: string, file: string, module: { exports: unknown }): void {
    const require = (specifier: string): unknown => {
      if (specifier === "saltern") return api;
      return /^\.\.?(\/|$)/.test(specifier) ? this.run(resolve(specifier, file)) : installed(specifier, file);
    };
    const names = ["module", "exports", "require", "__filename", "__dirname"];
    const body = vm.compileFunction(code, names, { filename: file, contextExtensions: [{ console: toStandardError }] });
    body.call(module.exports, module, module.exports, require, file, path.dirname(file));
  }

  /** An error of the user's code, with the innermost of their lines that it came through. */
  explain(error: unknown, file: string): UserError {
    if (error instanceof UserError) return error;
    const reason =
      error instanceof Error && error.name !== "Error" ? `${error.name}: ${error.message}` : messageOf(error);
    for (const frame of (error instanceof Error && error.stack?.split("\n")) || []) {
      const own = [...this.#stamps.keys()].find((one) => frame.includes(`${one}:`));
      const line = own && Number.parseInt(frame.slice(frame.indexOf(`${own}:`) + own.length + 1), 10);
      if (own && line) return new UserError(reason, { file: shownPath(own), line });
    }
    return new UserError(reason, { file: shownPath(file) });
  }
}
