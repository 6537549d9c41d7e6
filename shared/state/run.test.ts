import { expect, test } from "vitest";
import { RunningJob } from "../../minion/job.ts";
import { testContext } from "../../test/support/context.ts";
import { byId } from "../../test/support/states.ts";
import { integer, optional, text } from "../functions/args.ts";
import type { WritingContext } from "../functions/context.ts";
import { Catalogue } from "../functions/registry.ts";
import { change, defineState, unchanged } from "../functions/state.ts";
import type { Entry } from "../steps/journal/entries.ts";
import { Replay } from "../steps/journal/replay.ts";
import { toDict } from "../values/value.ts";
import { compileData, compileSls } from "./compile.ts";
import type { RunOptions } from "./hooks.ts";
import { runStates } from "./run.ts";

/** A site with the state `probe.made`, which makes its name once, after failing `failures` times. */
function site(sls: string, options = {}) {
  const effects: string[] = [];
  const made = new Set<string>();
  const probe = defineState({
    summary: "",
    args: { name: text(), failures: optional(integer(), 0) },
    plan: ({ name, failures }) =>
      made.has(name)
        ? unchanged("")
        : change({ made: name }, () => {
            effects.push(name);
            if (effects.filter((one) => one === name).length <= failures) return { result: false };
            return void made.add(name);
          }),
    merge: async (all) => void effects.push(`together: ${all.map(({ name }) => name)}`),
  });
  const states = new Catalogue("state", {
    probe: [async () => ({ made: probe })],
    test: [() => import("../../minion/modules/test/test.states.ts")],
  });
  const context = { ...testContext({ files: { "a.sls": sls }, options }), states } as ReturnType<typeof testContext>;
  const run = async (runOptions: RunOptions = {}, more: Partial<WritingContext> = {}) => {
    const compiled = await compileSls(context, { sls: ["a"] });
    expect(compiled.errors).toEqual([]);
    const { results, retcode } = await runStates({ ...context, ...more }, compiled.states, runOptions);
    return byId(results, retcode);
  };
  return { context, effects, run };
}

test("a chain of 20,000 states runs from its far end", async () => {
  const context = testContext();
  const count = 20_000;
  const link = (i: number) => [`s${i}`, { "test.nop": i + 1 < count ? [{ require: [{ test: `s${i + 1}` }] }] : [] }];
  const data = toDict(Object.fromEntries(Array.from({ length: count }, (_, i) => link(i))));
  const { results, retcode } = await runStates(context, compileData(context.config, data).states);
  expect([retcode, results.size]).toEqual([0, count]);
  expect(results.get("test_|-s0_|-s0_|-nop")?.get("__run_num__")).toBe(count - 1);
});

test("a slip names its file, its line and the nearest word", async () => {
  const { results } = await site(`lenient:
  test.nop:
    - requier: [strict]
strict:
  test.configurable_test_state:
    - reslt: True
function: test.nopp
target:
  test.nop:
    - require: [lenint]
`).run();
  expect(results.lenient).toMatchObject({
    result: true,
    warnings: [expect.stringMatching(/^a.sls, line 3: .*'require'/)],
  });
  expect(results.strict).toMatchObject({ result: false, comment: expect.stringMatching(/^a.sls, line 6: .*'result'/) });
  expect(results.function?.comment).toMatch(/^a.sls, line 7: .*Did you mean 'test.nop'/);
  expect(results.target?.comment).toMatch(/^a.sls, line 10: .*Did you mean 'lenient'/);
});

test("cycles fail their states, show the way round, and leave the others alone", async () => {
  const { run, effects } = site(`
a: {probe.made: [require: [b]]}
b: {probe.made: [onchanges: [c]]}
c: {probe.made: [onfail_all: [d], require: [a]]}
d: {probe.made: [prereq: [e]]}
e: {probe.made: [prereq: [d]]}
free: probe.made
`);
  const { results } = await run();
  expect(effects).toEqual(["free"]);
  expect(results.c?.comment).toContain("a -> b -> c -> a");
  expect([..."abcde"].map((id) => results[id]?.result)).toEqual([false, false, false, false, false]);
});

test("a prereq drains nothing for a target that will fail or be skipped", async () => {
  const { run, effects } = site(`
drain: {probe.made: [prereq: [deploy]]}
deploy: {probe.made: [require: [broken]]}
broken: test.fail_without_changes
stop: {probe.made: [prereq: [upgrade]]}
upgrade: {probe.made: [onchanges: [calm]]}
calm: test.nop
`);
  const { results } = await run();
  expect(effects).toEqual([]);
  expect(["drain", "deploy", "stop", "upgrade"].map((id) => results[id]?.result)).toEqual([false, false, true, true]);
});

test("a prereq runs before targets that wait for each other through other states", async () => {
  const { run, effects } = site(`
last: {probe.made: [require: [middle]]}
middle: {probe.made: [require: [first]]}
first: probe.made
stop: {probe.made: [prereq: [first, last]]}
`);
  expect((await run()).retcode).toBe(0);
  expect(effects).toEqual(["stop", "first", "middle", "last"]);
});

test("a stopped job finishes the state at hand, and lists the rest as not run", async () => {
  const { run, effects } = site("one: probe.made\ntwo: probe.made\n");
  const job = new RunningJob();
  const { results, retcode } = await run({ observer: { started: () => job.stop() } }, { job });
  expect([effects, retcode]).toEqual([["one"], 2]);
  expect(results.two).toMatchObject({ result: false, comment: expect.stringContaining("Not run") });
});

test("aggregate joins the states that nothing holds back", async () => {
  const sls = `
a: probe.made
b: probe.made
waits: {probe.made: [require: [calm]]}
guarded: {probe.made: [creates: /]}
calm: test.nop
`;
  const { run, effects } = site(sls, { state_aggregate: ["probe"] });
  await run({ test: true });
  await run();
  expect(effects).toEqual(["together: a,b", "a", "b", "waits"]);
});

test("slots of the caller's kind see earlier results, and quotes protect separators", async () => {
  const { run, effects } = site(`
first: probe.made
counted: {probe.made: [name: "__slot__:count:results ~ !"]}
quoted: {probe.made: [name: "__slot__:salt:test.arg('a, ~b)', k='x=y').args.0 ~ .c"]}
unknown: {probe.made: [name: "__slot__:salt:test.ecoh(x)"]}
`);
  const { results } = await run({ slots: { count: (text, earlier) => `${earlier.size} ${text}` } });
  expect(effects).toEqual(["first", "1 results!", "a, ~b).c"]);
  expect(results.unknown?.comment).toContain("Did you mean 'test.echo'");
});

test("fire_event and state_events fire Salt's tags", async () => {
  const { run, context } = site("one: {test.nop: [fire_event: done]}\ntwo: test.nop\n");
  await run({ events: true });
  const { jid } = context.job;
  expect(context.events.map(({ tag }) => tag)).toEqual([
    `salt/state_result/${jid}/node1/done`,
    `salt/job/${jid}/prog/node1/1`,
  ]);
});

const JOURNALLED = `
drain: {probe.made: [prereq: [deploy]]}
deploy: {probe.made: [failures: 2, retry: {attempts: 3, interval: 0}]}
beside: {probe.made: [parallel: True]}
after: {probe.made: [onchanges: [deploy, beside]]}
`;

function journalOver(entries: readonly Entry[], written: Entry[] = []) {
  const nothing = async () => {};
  const write = (entry: Entry) => void written.push(entry);
  return new Replay(entries, { write, erase() {}, tell() {}, flush: nothing, lock: nothing, unlock: nothing }).at();
}

test("a replay from any point of the journal repeats no effect", async () => {
  const written: Entry[] = [];
  const whole = site(JOURNALLED);
  const first = await whole.run({}, { journal: journalOver([], written) });
  expect(whole.effects).toEqual(["drain", "deploy", "deploy", "deploy", "beside", "after"]);
  expect(await whole.run({}, { journal: journalOver(written) })).toEqual(first);
  expect(whole.effects).toHaveLength(6);

  for (let length = 0; length < written.length; length++) {
    const kept = written.slice(0, length);
    const begun = kept.filter(({ path, status }) => status === "started" && /\/state\/attempt.\d$/.test(path)).length;
    const again = site(JOURNALLED);
    const { results, retcode } = await again.run({}, { journal: journalOver(kept) });
    const isLost = Object.values(results).some(({ comment }) => comment.includes("Lost"));
    expect(again.effects.length).toBeLessThanOrEqual(6 - begun);
    if (isLost) expect(retcode).toBe(2);
    else expect(results.drain?.changes).toEqual({ made: "drain" });
  }
});
