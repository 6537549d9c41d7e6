import type { Language } from "./language.ts";

const captured = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].flatMap(([, one]) => one ?? []);

const script: Language = {
  endings: [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"],
  packageFile: "index",
  claims: (text) => captured(text, /\bvirtualName\b[^=\n]*=\s*["'`](\w+)["'`]/g),
  loader: async () => (await import("./script/load.ts")).loadScript,
};

export const LANGUAGES: readonly Language[] = [script];
