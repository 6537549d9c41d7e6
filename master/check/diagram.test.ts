import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { needsProgram } from "../../test/support/needs.ts";
import { testSubject } from "../../test/support/subject.ts";
import { drawGraph } from "./diagram.ts";

const STEPS = `report: {test.nop: [onfail: [deploy], listen: [build]]}
deploy: {salt.state: [tgt: web1, sls: app, prereq_in: [drain], require: [build]]}
drain: {salt.function: [name: haproxy.drain_server, tgt: lb]}
build: test.nop
`;

const AWKWARD = ['a"]; s9 -> s1 ["', "back\\slash\\N\\", "<b>&lt;</b> #35; `x` _y_", "end --> direction LR", "größe"];
const awkward = `#!json\n${JSON.stringify(Object.fromEntries(AWKWARD.map((id) => [id, "test.nop"])))}`;

it("lists the steps in the order of a run, with their requisites", async () => {
  expect(drawGraph(await testSubject(STEPS), "text")).toBe(`1. build  (test.nop)
2. drain  (salt.function haproxy.drain_server on lb)
     prereq: deploy (3)
3. deploy  (salt.state app on web1)
     require: build (1)
4. report  (test.nop)
     onfail: deploy (3)
     listen: build (1)`);
});

it("draws each arrow from the step that runs first", async () => {
  const arrows = drawGraph(await testSubject(STEPS), "mermaid").match(/s\d .*\| s\d/g);
  expect(arrows).toEqual(["s2 -->|prereq| s3", "s1 -->|require| s3", "s3 -.->|onfail| s4", "s1 -->|listen| s4"]);
});

it("gives Mermaid nothing but words and character codes in a label", async () => {
  const lines = drawGraph(await testSubject(awkward), "mermaid").split("\n");
  const labels = lines
    .slice(1)
    .map((line) => /^ {2}s\d\["\(\d\) ((?:[\p{L}\d /-]|#\d+;)*)<br>test.nop"\]$/u.exec(line)?.[1]);
  expect(labels.map((label) => label?.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(Number(code))))).toEqual(
    AWKWARD,
  );
  expect(lines.join()).not.toContain("direction ");
});

it.runIf(needsProgram("dot"))("gives DOT that Graphviz draws with every id as it was written", async () => {
  const drawn = async (main: string) =>
    JSON.parse(execFileSync("dot", ["-Tjson"], { input: drawGraph(await testSubject(main), "dot"), encoding: "utf8" }));
  const boxes: { _ldraw_: { text?: string }[] }[] = (await drawn(awkward)).objects;
  expect(boxes.map((box) => box._ldraw_.flatMap(({ text }) => text ?? []))).toEqual(
    AWKWARD.map((id, index) => [`(${index + 1}) ${id}`, "test.nop"]),
  );
  expect((await drawn(STEPS)).edges).toHaveLength(4);
});
