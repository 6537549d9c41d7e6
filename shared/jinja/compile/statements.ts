import type { Code, Frame, Jump, Module } from "../frame.ts";
import { type Item, textOf } from "../objects.ts";
import { after, type Maybe, Pending } from "../pending.ts";
import { isTrue } from "../protocol.ts";
import type { Expression, NodeOf, Statement } from "../syntax/nodes.ts";
import { assign } from "./assign.ts";
import { type Compiler, compileAll } from "./compiler.ts";
import { using } from "./expressions.ts";
import { compileLoop } from "./loops.ts";
import { compileBlock, extend, importNames, include } from "./templates.ts";

function print(item: Item, { run, out }: Frame): undefined {
  const text = textOf(item);
  out.write(text, run.captured?.text === text ? run.captured : run.at);
  run.captured = undefined;
}

function compileIf(node: NodeOf<"if">, compiler: Compiler): Code<Jump> {
  const [test, yes, no] = [compiler.expression(node.test), compiler.body(node.yes), compiler.body(node.no)];
  return using(test, node.place, (verdict, frame) => (isTrue(verdict) ? yes(frame) : no(frame)));
}

function compileWith(node: NodeOf<"with">, compiler: Compiler): Code<Jump> {
  const body = compiler.body(node.body);
  return using(compileAll(node.values, compiler), node.place, (items, frame) => {
    const inner = frame.inner();
    for (const [i, target] of node.targets.entries()) assign(target, items[i] ?? null, inner);
    return body(inner);
  });
}

function timed(body: Code<Jump>): (label: Item, frame: Frame) => Maybe<Jump> {
  return (label, frame) => {
    const [text, began] = [textOf(label), performance.now()];
    return after(body(frame), (jump) => {
      frame.run.profile(text, (performance.now() - began) / 1000);
      return jump;
    });
  };
}

export function compileStatement(node: Statement, compiler: Compiler): Code<Jump> {
  const on = (part: Expression, use: (item: Item, frame: Frame) => Maybe<Jump>): Code<Jump> =>
    using(compiler.expression(part), node.place, use);
  switch (node.kind) {
    case "text": {
      const mark = { ...node.place, literal: true };
      return (frame) => void frame.out.write(node.text, mark);
    }
    case "print":
      return on(node.value, print);
    case "do":
      return on(node.value, () => undefined);
    case "set":
      return on(node.value, (item, frame) => assign(node.target, item, frame, node.hidden));
    case "if":
      return compiler.conditionally(() => compileIf(node, compiler));
    case "for":
      return on(node.items, compileLoop(node, compiler));
    case "break":
    case "continue":
      return () => node.kind;
    case "with":
      return compileWith(node, compiler);
    case "from":
      return on(node.module, (module, frame) => importNames(node, module as Module, frame));
    case "include":
      return on(node.template, (names, frame) => new Pending(include(node, names, frame)));
    case "extends":
      return on(node.value, (name, frame) => new Pending(extend(name, frame)));
    case "block":
      return compileBlock(node, compiler);
    case "profile":
      return on(node.label, timed(compiler.body(node.body)));
  }
}
