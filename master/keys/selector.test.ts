import fc from "fast-check";
import { expect, test } from "vitest";
import { compileTarget } from "../../shared/targeting/target.ts";
import { type Findings, holdTrial, type Trial } from "../../shared/targeting/trial.ts";
import { toDict } from "../../shared/values/value.ts";
import { Selector } from "./selector.ts";

const FLEET = ["db1", "db22", "web1", "web22", "webweb"].map((id) => ({
  id,
  grains: toDict({ roles: [id.slice(0, 2), "a:b"], site: { rack: id } }),
}));
const IDS = FLEET.map(({ id }) => id);
const LONG = `${"other|".repeat(50)}db1`;

function select(selector: Selector, expression: string, asker?: string, ids = IDS): Promise<string[]> {
  const selection = { target: { expression, type: "compound" }, nodegroups: new Map(), asker };
  return selector.select(selection, ids, (id) => FLEET.find((one) => one.id === id));
}

const honest = new Selector(async (trial) => holdTrial(trial));

test("a target names the same minions, wherever its regular expressions are tried", async () => {
  const terms = ["E@web.*", "E@(web)+$", "E@.*(2)+", `E@${LONG}`, "P@roles:(d|b)+", "P@roles:(?:a):b", "db*"];
  const term = fc.tuple(fc.constantFrom("", "not "), fc.constantFrom(...terms, "P@site:rack:(w|e|b)+1"));
  const joined = fc.tuple(term, fc.constantFrom(" and ", " or ")).map((parts) => parts.flat().join(""));
  const target = fc.tuple(fc.array(joined, { maxLength: 4 }), term).map((parts) => parts.flat().join(""));
  const property = fc.asyncProperty(target, async (expression) => {
    const wanted = FLEET.filter(compileTarget({ expression, type: "compound" })).map(({ id }) => id);
    expect(await select(honest, expression)).toEqual(wanted);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a long pattern that is not valid is refused, with no minion to try it on too", async () => {
  await expect(select(honest, `E@${LONG}[`, undefined, [])).rejects.toThrow("a [ is not closed");
});

test("a minion's many risky targets are tried one at a time, and take turns with the master's", async () => {
  const tried: unknown[] = [];
  let busy = 0;
  const selector = new Selector(async (trial: Trial): Promise<Findings> => {
    expect(++busy).toBe(1);
    tried.push(trial.target.expression);
    await new Promise(setImmediate);
    busy--;
    return holdTrial(trial);
  });
  const flood = ["E@(a+)+1", "E@(a+)+2", "E@(a+)+3"].map((expression) => select(selector, expression, "web1"));
  await Promise.all([...flood, select(selector, "E@(web)+$")]);
  expect(tried).toEqual(["E@(a+)+1", "E@(web)+$", "E@(a+)+2", "E@(a+)+3"]);
});
