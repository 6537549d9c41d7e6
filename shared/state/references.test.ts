import { expect, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { until } from "../../test/support/scratch.ts";
import { byId } from "../../test/support/states.ts";
import { anyValue, flag, optional, text } from "../functions/args.ts";
import { Catalogue } from "../functions/registry.ts";
import { change, defineState, unchanged } from "../functions/state.ts";
import type { Entry } from "../steps/journal/entries.ts";
import { Replay } from "../steps/journal/replay.ts";
import { str } from "../values/repr.ts";
import { compileSls } from "./compile.ts";
import { runStates } from "./run.ts";

/** `box.present` is a resource that ends only when the box `after` has begun. `note.taken` shows what it was given. */
function site(sls: string, existing: string[] = []) {
  const log: string[] = [];
  const present = defineState({
    summary: "",
    args: { name: text(), after: optional(text()), on: optional(anyValue()), breaks: optional(flag(), false) },
    resource: {
      kind: "box",
      outputs: ["ip", "port"],
      touches: (written) => ({ makes: [str(written.get("name"))], uses: [str(written.get("on") ?? null)] }),
    },
    plan({ name, after, breaks }) {
      const extra = { outputs: { ip: `ip of ${name}`, port: 80 } };
      if (existing.includes(name)) return { ...unchanged(""), extra };
      return change({ made: name }, async () => {
        log.push(`begin ${name}`);
        await until(`${after} to begin`, () => !after || log.includes(`begin ${after}`));
        log.push(`end ${name}`);
        return { result: !breaks, extra };
      });
    },
  });
  const taken = defineState({
    summary: "",
    args: { name: text(), value: optional(anyValue()) },
    plan: ({ name, value }) => change({ value }, () => void log.push(`note ${name}`)),
  });
  const states = new Catalogue("state", { box: [async () => ({ present })], note: [async () => ({ taken })] });
  const base = testContext({ files: { "a.sls": sls } });
  const context = { ...base, states, config: { ...base.config, role: "master" } };
  async function run(options = {}, more = {}) {
    const compiled = await compileSls(context, { sls: ["a"] });
    expect(compiled.errors).toEqual([]);
    return byId((await runStates({ ...context, ...more }, compiled.states, options)).results).results;
  }
  return { log, run };
}

const SITE = `
page:
  note.taken:
    - value: {<web.1.box.ip>: [{port: <server.box.port>}, "<h1><server.box.ip>:<old.box.port></h1> <a.b.c> <me@example.com>"]}
server: {box.present: [name: web.1]}
old: box.present
`;
const PAGE = { "ip of web.1": [{ port: 80 }, "<h1>ip of web.1:80</h1> <a.b.c> <me@example.com>"] };

test("references go by name or id, anywhere, order their states, and leave other text alone", async () => {
  const { log, run } = site(SITE, ["old"]);
  expect((await run()).page.changes).toEqual({ value: PAGE });
  expect(log).toEqual(["begin web.1", "end web.1", "note page"]);
});

test("a dry run knows the outputs of what exists, and no others", async () => {
  expect((await site(SITE, ["old"]).run({ test: true })).page).toMatchObject({ result: null, pending: ["value"] });
  expect((await site(SITE, ["old", "web.1"]).run({ test: true })).page.changes).toEqual({ value: PAGE });
});

test("outputs outlive a crash", async () => {
  const entries = new Map<string, Entry>();
  const keeper = { write: (entry: Entry) => entries.set(entry.path, entry), erase() {}, tell() {}, async flush() {} };
  let before: Entry[] = [];
  const started = ({ id }) => {
    if (id === "page") before = [...entries.values()];
  };
  await site(SITE, ["old"]).run({ observer: { started } }, { journal: new Replay([], keeper).at() });
  const { log, run } = site(SITE);
  expect((await run({}, { journal: new Replay(before, keeper).at() })).page.changes).toEqual({ value: PAGE });
  expect(log).toEqual(["note page"]);
});

test.each(["<web-01.box.ipp>", "<web-1.box.ip>", "<web-01.bax.ip>", "<web-01.ip>", "<web-01.box>"])(
  "%s is a near miss",
  async (slip) => {
    const { page } = await site(`web-01: box.present\npage:\n  note.taken:\n    - value: ${slip}`).run();
    expect(page).toMatchObject({ result: false, comment: expect.stringMatching(/^a.sls, line 4: .*are: ip, port\.$/) });
  },
);

test("a reference fails when its state fails, is skipped, is one of several, or waits for it", async () => {
  const results = await site(
    `
broken: {box.present: [breaks: True]}
old: box.present
skipped: {box.present: [onchanges: [old]]}
many: {box.present: [names: [m1, m2]]}
a: {note.taken: [value: <broken.box.ip>]}
b: {note.taken: [value: <skipped.box.ip>]}
c: {note.taken: [value: <many.box.ip>]}
d: {box.present: ["on": <d.box.ip>]}
`,
    ["old"],
  ).run();
  expect(results.a.comment).toContain("requisite failed: a.broken");
  expect(results.b.comment).toContain("'skipped' did not run");
  expect(results.c.comment).toContain("'m1', 'm2'");
  expect(results.d.comment).toContain("Recursive");
});

test("resources run side by side, even past one that waits, and other states keep their place", async () => {
  const { log, run } = site(`
a: {box.present: [after: c]}
b: {box.present: ["on": a]}
c: box.present
page: note.taken
d: box.present
`);
  await run();
  expect(log.indexOf("begin b")).toBeGreaterThan(log.indexOf("end a"));
  expect(log.slice(-4)).toEqual(["end b", "note page", "begin d", "end d"]);
});

test("after a failhard, a resource that was waiting does not start", async () => {
  const sls = 'a: {box.present: [breaks: True, failhard: True]}\nb: {box.present: ["on": a]}\npage: note.taken';
  expect(Object.keys(await site(sls).run())).toEqual(["a"]);
});
