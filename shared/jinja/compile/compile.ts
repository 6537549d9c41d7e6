// From a template's text to closures. Templates are kept by their content, so each is compiled once.
import type { Template } from "../frame.ts";
import { each } from "../pending.ts";
import { readHeader } from "../syntax/header.ts";
import { parse } from "../syntax/parser.ts";
import type { Settings } from "../syntax/settings.ts";
import { type Compiler, runIn } from "./compiler.ts";
import { compileExpression } from "./expressions.ts";
import { compileStatement } from "./statements.ts";

/** The most characters of source whose compiled form is kept. */
const CACHE_SIZE = 4_000_000;
const cache = new Map<string, Template>();
let cached = 0;

function compile(source: string, file: string, settings: Settings): Template {
  const needs: Template["needs"][number][] = [];
  let conditions = 0;
  const compiler: Compiler = {
    blocks: new Map(),
    expression: (node) => compileExpression(node, compiler),
    body(nodes) {
      const codes = nodes.map((node) => compileStatement(node, compiler));
      return (codes.length === 1 && codes[0]) || ((frame) => each(codes, runIn, frame));
    },
    conditionally(compilePart) {
      conditions++;
      const part = compilePart();
      conditions--;
      return part;
    },
    need(what) {
      if (!conditions && !needs.some(({ kind, name }) => kind === what.kind && name === what.name)) needs.push(what);
    },
  };
  const body = compiler.body(parse(readHeader(source, file, settings), file));
  return { file, body, blocks: compiler.blocks, needs };
}

export function templateOf(source: string, file: string, settings: Settings): Template {
  const key = `${Object.values(settings).join("\0")}\0${file}\0${source}`;
  const known = cache.get(key);
  if (known) return known;
  const template = compile(source, file, settings);
  for (const oldest of cache.keys()) {
    if (cached + key.length <= CACHE_SIZE) break;
    cache.delete(oldest);
    cached -= oldest.length;
  }
  cache.set(key, template);
  cached += key.length;
  return template;
}
