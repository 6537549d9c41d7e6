import type { Block, Code, Frame, Jump, Template } from "../frame.ts";
import type { Item } from "../objects.ts";
import { collect, type Maybe } from "../pending.ts";
import type { Expression, Statement } from "../syntax/nodes.ts";

/** Turns the nodes of one template into closures. Each kind of node asks it for its parts. */
export interface Compiler {
  expression(node: Expression): Code;
  body(nodes: readonly Statement[]): Code<Jump>;
  /** Compiles parts that a render may never reach. */
  conditionally<T>(compile: () => T): T;
  need(what: Template["needs"][number]): void;
  readonly blocks: Map<string, Block>;
}

export const runIn = <T>(code: Code<T>, frame: Frame): Maybe<T> => code(frame);

/** Evaluates expressions from left to right. */
export function compileAll(nodes: readonly Expression[], compiler: Compiler): Code<Item[]> {
  const codes = nodes.map((node) => compiler.expression(node));
  return (frame) => collect(codes, runIn, frame);
}
