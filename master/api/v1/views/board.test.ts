import { expect, test } from "vitest";
import { Board } from "./board.ts";

const step = (id: string) => ({ id, function: "test.nop" });
const started = (id: string) => [`/${id}`, { kind: "started", ...step(id) }];
const ended = (id: string, result = true) => [
  `/${id}`,
  { kind: "ended", ...step(id), result, changed: false, comment: "" },
];
const outline = (...ids: string[]) => [
  "",
  { kind: "outline", steps: ids.map((id) => ({ path: `/${id}`, ...step(id), line: 1, needs: [] })) },
];
const resumed = (...again: string[]) => ["", { kind: "resumed", again }];

const boardOf = (...news) => new Board().take(news.map(([path, news], index) => ({ time: index + 1, path, news })));
const shown = ({ tiles }: Board) =>
  [...tiles.values()].sort((a, b) => a.step.order - b.step.order).map(({ step }) => `${step.id} ${step.status}`);

test("a run of the first release shows the steps that it told of, and all of them once it is replayed", () => {
  const old = [started("a"), ended("a"), started("b")];
  expect(shown(boardOf(...old))).toEqual(["a unchanged", "b running"]);
  const board = boardOf(...old, outline("a", "b", "c"));
  expect(shown(board)).toEqual(["a unchanged", "b running", "c waiting"]);
  expect(board.tiles.get("/a").step).toMatchObject({ started: 1, ended: 2, line: 1 });
});

test("a resume makes outlined steps wait again, and drops the others", () => {
  const board = boardOf(
    outline("a", "b"),
    started("a"),
    ended("a", false),
    started("listener"),
    resumed("/a", "/listener"),
  );
  expect([shown(board), [...board.removed.keys()]]).toEqual([["a waiting", "b waiting"], ["/listener"]]);
});

test("a new render drops the steps that it no longer has", () => {
  expect(shown(boardOf(outline("a", "b"), outline("b", "c")))).toEqual(["b waiting", "c waiting"]);
});
