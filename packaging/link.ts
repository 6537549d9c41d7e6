// Turns the ES modules that esbuild splits a program into, into the scripts of a pack.
//
// esbuild's own conversion keeps every import live, at two getter calls for each use and several property definitions
// for each name at start. So names that are never assigned again are bound here, once, and only the rest is left to it.
import { transform } from "esbuild";

const IMPORT = /^import \{([^}]*)\} from "(\.\/[^"]+|node:[^"]+)";$/gm;
const DEFAULT_IMPORT = /^import ([\w$]+) from "(node:[^"]+)";$/gm;
const EXPORT = /^export \{([^}]*)\};$/m;
const DECLARED = /^(?:var ([\w$]+) = |(?:async )?function\*? ([\w$]+)\()/gm;
const ASSIGNED =
  /(?<![\w$.]|^var )([\w$]+) ?(?:(?:[-+*/%^]|\*\*|&&?|\|\|?|\?\?|<<|>>>?)?= |\+\+|--)|(?:\+\+|--)([\w$]+)/gm;
const UNPACKED = /[[{]([\w$,.: ]+)[\]}] = /g;

/** Stand-ins for the wrapper's parameters, whose own names a chunk may use for something else. */
const [MODULE, REQUIRE] = ["__packModule", "__packRequire"];

type Pair = readonly [from: string, to: string];

function pairsIn(list: string): Pair[] {
  const items = list.split(",").map((item) => item.trim());
  return items.filter(Boolean).map((item) => {
    const [from = "", to = from] = item.split(" as ");
    return [from, to];
  });
}

const namesIn = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].flatMap((found) => (found[1] ?? found[2] ?? "").split(/[^\w$]+/));

/** Whether all that a chunk exports has its last value once the chunk has run. In doubt, it has not. */
function isSteady(text: string): boolean {
  const declared = new Set(namesIn(text, DECLARED));
  const assigned = new Set([...namesIn(text, ASSIGNED), ...namesIn(text, UNPACKED)]);
  return pairsIn(EXPORT.exec(text)?.[1] ?? "").every(([name]) => declared.has(name) && !assigned.has(name));
}

/** Takes and gives texts by name, such as `./chunk-AB12.js`. */
export async function linkChunks(chunks: ReadonlyMap<string, string>): Promise<[name: string, code: string][]> {
  // The others are entry points, which `import()` gives whole.
  const shared = [...chunks].filter(([name]) => name.startsWith("./chunk-"));
  const steady = new Set(shared.filter(([, text]) => isSteady(text)).map(([name]) => name));
  const bindImport = (whole: string, list: string, source: string): string => {
    const pairs = pairsIn(list);
    const isBuiltIn = source.startsWith("node:") && pairs.every(([from]) => from !== "default");
    if (!isBuiltIn && !steady.has(source)) return whole;
    return `var {${pairs.map(([from, to]) => `${from}: ${to}`)}} = ${REQUIRE}("${source}");`;
  };
  // It stays an ES module, so that esbuild renames whatever it calls `module` or `exports`.
  const bindExport = (_: string, list: string): string =>
    `${MODULE}.exports = {${pairsIn(list).map(([from, to]) => `${to}: ${from}`)}};\nexport {};`;
  return Promise.all(
    [...chunks].map(async ([name, text]) => {
      const bound = text.replace(IMPORT, bindImport).replace(DEFAULT_IMPORT, `var $1 = ${REQUIRE}("$2");`);
      const { code } = await transform(steady.has(name) ? bound.replace(EXPORT, bindExport) : bound, {
        format: "cjs",
        minifyWhitespace: true,
        supported: { "dynamic-import": false },
      });
      return [name, code.replaceAll(MODULE, "module").replaceAll(REQUIRE, "require")];
    }),
  );
}
