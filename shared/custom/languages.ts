import type { Language } from "./language.ts";

const captured = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].flatMap(([, one]) => one ?? []);

const script: Language = {
  endings: [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"],
  packageFile: "index",
  claims: (text) => captured(text, /\bvirtualName\b[^=\n]*=\s*["'`](\w+)["'`]/g),
  loader: async () => (await import("./script/load.ts")).loadScript,
};

const python: Language = {
  endings: [".py"],
  packageFile: "__init__",
  claims: (text) => [
    ...captured(text, /^__virtual_?name__\s*=\s*["'](\w+)["']/gm),
    ...captured(/^def __virtual__.*(?:\r?\n(?:[\t #].*)?)*/m.exec(text)?.[0] ?? "", /\breturn[ (]+["'](\w+)["']/g),
  ],
  loader: async () => async (source, context) => (await context.python()).loadPython(source, context),
};

export const LANGUAGES: readonly Language[] = [script, python];
