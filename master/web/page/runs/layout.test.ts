import { expect, test } from "vitest";
import { arrowsOf, BOX, draw } from "./layout.ts";
import { mostTelling, outline } from "./model.ts";

const step = (key, order, needs = [], rest = {}) => ({
  key,
  order,
  needs: needs.map(([requisite, before]) => ({ requisite, step: before })),
  ...rest,
});

const STEPS = [
  step(
    "deploy",
    0,
    [
      ["require", "a"],
      ["watch", "a"],
      ["require", "b"],
      ["require", "gone"],
    ],
    { status: "failed", ended: 9 },
  ),
  step("a", 1),
  step("b", 2),
  step("alarm", 3, [["onfail", "deploy"]], { status: "failed", ended: 12 }),
  step("inner", 4, [], { parent: "deploy", status: "failed", ended: 8 }),
];

test("steps are listed as they run, with nested ones below their parent", () => {
  expect(outline(STEPS).map(({ step, depth }) => `${depth} ${step.key}`)).toEqual([
    "0 a",
    "0 b",
    "0 deploy",
    "1 inner",
    "0 alarm",
  ]);
});

test("the step to show is the first failure that is not merely around another", () => {
  expect(mostTelling(STEPS).key).toBe("inner");
});

test("a pair of steps has one arrow, which points right, and earlier steps stand higher", () => {
  const arrows = arrowsOf(STEPS);
  expect(arrows.map(({ from, to, label }) => `${from} ${to} ${label}`)).toEqual([
    "a deploy watch",
    "b deploy undefined",
    "deploy alarm onfail",
    "deploy inner runs",
  ]);
  const { corners } = draw(
    STEPS.map(({ key }) => key),
    arrows,
  );
  for (const { from, to } of arrows) expect(corners.get(to).x).toBeGreaterThan(corners.get(from).x + BOX.width);
  expect(corners.get("b").y).toBeGreaterThan(corners.get("a").y + BOX.height);
});
