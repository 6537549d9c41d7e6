import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { executable, needsExecutables } from "../support/executables.ts";
import { sharedFleet } from "../support/fleet.ts";
import { needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";
import { Site } from "../support/site.ts";

const EXAMPLE = path.resolve("examples/custom-modules");

const defining = (definer: string, name: string, body: string) =>
  `import { ${definer} } from "saltern";\nexport const ${name} = ${definer}({ summary: "It.", args: {}, ${body} });\n`;

function ownSite() {
  const site = new Site();
  onTestFinished(() => site.close());
  return site;
}

// Each test goes on from the one before.
describe("custom modules in a fleet", () => {
  const fleet = sharedFleet({
    minions: ["web1"],
    minionOptions: { process_count_max: 1, start_event_grains: ["role"] },
    files: {
      "salt/top.sls": "base: {'*': [hello]}",
      "salt/hello.sls": "@ROOT@/out/motd: {motd.shown: [greeting: Hi {{ grains.role }}]}",
      "salt/orch.sls":
        "a:\n  salt.runner: [name: motd.preview, greeting: \"{{ salt['motd.render']('x', 1).split()[1] }}\"]",
    },
    masterOptions: { ext_pillar: [{ greeting: { word: "Ahoy" } }], pillar_safe_render_error: false },
  });
  const onWeb1 = async (words: string) => (await fleet.json(`salt web1 ${words} --out=json`)).web1;
  const runner = (words: string) => fleet.json(`salt-run ${words} --out=json`);

  test("lint knows the tree's modules before any sync", async () => {
    fs.cpSync(`${EXAMPLE}/salt`, fleet.path("salt"), { recursive: true });
    await fleet.ok("master lint orch");
    fleet.write("salt/slip.sls", "a: {motd.shown: [greting: x]}\nb: {salt.runner: [name: motd.preview]}");
    const { stdout } = await fleet.sh("master lint slip");
    expect(stdout).toContain("motd.shown has no argument 'greting'");
    expect(stdout).toContain("motd.preview: 'greeting' is required");
  });

  test("a highstate syncs, and has the new grains and pillar", async () => {
    expect(await runner("saltutil.sync_all")).toMatchObject({ runners: ["runners.motd"], pillar: ["pillar.greeting"] });
    expect(Object.values(await onWeb1("state.apply test=True"))).toMatchObject([{ result: null }]);
    expect(fs.existsSync(fleet.path("out/motd"))).toBe(false);
    await fleet.ok("salt web1 state.apply");
    expect(fleet.read("out/motd")).toContain("Hi web, web1");
    expect(await fleet.json("salt -G role:web pillar.get greeting --out=json")).toEqual({ web1: "Ahoy web" });
    expect(await onWeb1("saltutil.sync_all")).toMatchObject({ modules: [], states: [], grains: [], utils: [] });
    expect(await fleet.json("salt-call -c minions/web1 grains.get role --out=json")).toEqual({ local: "web" });
  });

  test("the master has them in runners, orchestrations and salt.cmd", async () => {
    expect(await runner("motd.preview Yo")).toEqual({ web1: expect.stringContaining("Yo, web1") });
    expect(await runner("salt.cmd motd.render Yo")).toContain("Yo, boss");
    expect(await fleet.ok("master orch orch --out=json")).toContain("boss, web1");
    expect(await fleet.ok("salt-run -d motd")).toContain("motd.preview(greeting, tgt='*')");
  });

  test("an edit is in force after a sync, in the same worker, and for a function that the daemon would answer", async () => {
    const write = (word: string) => fleet.write("salt/_utils/word.ts", `export const word = "${word}";`);
    const ping = defining("defineFunction", "ping", "run: () => [word, process.pid]");
    fleet.write("salt/_modules/test.ts", `import { word } from "../_utils/word";\n${ping}`);
    write("old");
    await onWeb1("saltutil.sync_all");
    const [word, pid] = await onWeb1("test.ping");
    expect([word, pid === fleet.pid("web1")]).toEqual(["old", false]);
    write("newer");
    expect(await onWeb1("saltutil.sync_utils")).toEqual(["utils.word"]);
    expect((await onWeb1("test.ping"))[0]).toBe("newer");
    fs.rmSync(fleet.path("salt/_modules/test.ts"));
    await onWeb1("saltutil.sync_modules");
    expect(await onWeb1("test.ping")).toBe(true);
  });

  test("a runner that is broken, or ends its process, costs one call", async () => {
    fleet.write("salt/_runners/bad.ts", "\nconst a: = 1;");
    fleet.write("salt/_runners/quit.ts", defining("defineRunner", "now", "run: () => process.exit(7)"));
    await runner("saltutil.sync_runners");
    expect((await fleet.sh("salt-run bad.x 2>&1")).stdout).toContain("salt://_runners/bad.ts, line 2: SyntaxError");
    expect((await fleet.sh("salt-run quit.now 2>&1")).stdout).toContain("ended with status 7");
    expect(await runner("motd.preview Still")).toEqual({ web1: expect.stringContaining("Still") });
  });

  test("custom grains are made outside the daemon, and are in the start event", async () => {
    fleet.write("salt/_grains/where.ts", defining("defineGrains", "pid", "collect: () => ({ made_in: process.pid })"));
    fleet.write("salt/_grains/bad.ts", defining("defineGrains", "bad", "collect: () => missing()"));
    await onWeb1("saltutil.sync_grains");
    const before = await onWeb1("grains.get made_in");
    expect([typeof before, before === fleet.pid("web1")]).toEqual(["number", false]);
    expect(fleet.logs()).toContain("salt://_grains/bad.ts, line 2: ReferenceError");

    const events = fleet.begin("salt-run state.event");
    await until(
      "the listener",
      async () => (await fleet.ok("salt web1 test.ping")) && events.output().includes("salt/job"),
    );
    await fleet.stop("web1");
    await fleet.start("web1");
    await until("the start event", () => /salt\/minion\/web1\/start.*"role": "web"/.test(events.output()));
  });

  test("a custom beacon fires", async () => {
    fleet.write("out/nologin", "Upgrading");
    const events = fleet.begin("salt-run state.event 'salt/beacon/*'");
    await fleet.answering(["web1"]);
    await fleet.ok(`salt web1 beacons.add nologin "[{file: $ROOT/out/nologin}, {interval: 0.2}]"`);
    await until("its event", () => /salt\/beacon\/web1\/nologin\/shut.*Upgrading/.test(events.output()));
    await fleet.ok("salt web1 beacons.delete nologin");
  });

  test("grains that end their process leave the last ones in force", async () => {
    fleet.write("salt/_grains/bad.ts", "process.exit(3);");
    await onWeb1("saltutil.sync_grains");
    expect(await onWeb1("grains.get role")).toBe("web");
    expect(fleet.logs()).toContain("The custom grains stay as they were");
  });
});

test.runIf(needsExecutables())("the single-file minion runs TypeScript", async () => {
  const site = ownSite();
  fs.cpSync(`${EXAMPLE}/salt`, site.path("salt"), { recursive: true });
  site.configure("own/minion", { id: "web1", root_dir: "@ROOT@/run", master: "127.0.0.1", enable_fqdns_grains: false });
  const call = `${executable("minion")} call -c own --local --file-root salt --pillar-root pillar`;
  expect(await site.ok(`${call} -m salt motd.render Hi`)).toContain("Hi, web1");
  await site.ok(`${call} saltutil.sync_all`);
  await site.ok(`${call} state.single motd.shown "$ROOT/out/motd" greeting=Hi`);
  expect(site.read("out/motd")).toContain("Hi, web1");
});

test.runIf(needsProgram("npm", "tar"))(
  "the packed package has the types and the code",
  { timeout: 300_000 },
  async () => {
    const site = ownSite();
    Object.assign(site.env, { CHECKOUT: process.cwd(), npm_config_update_notifier: "false" });
    fs.cpSync(EXAMPLE, site.path("own"), { recursive: true });
    await site.ok('cd "$CHECKOUT" && npm pack --ignore-scripts --pack-destination "$ROOT"');
    await site.ok(`mkdir -p own/node_modules/saltern && tar xzf saltern-*.tgz --strip-components 1 -C own/node_modules/saltern
    ln -s "$CHECKOUT/node_modules/@types" own/node_modules/`);
    const check = '"$CHECKOUT/node_modules/.bin/tsc" -p own';
    expect(await site.sh(check)).toMatchObject({ status: 0, stdout: "" });
    site.write("own/wrong.ts", defining("defineFunction", "x", "run: ({ nothing }) => nothing"));
    expect((await site.sh(check)).stdout).toContain("'nothing' does not exist");
    const imported = `cd own && node --input-type=module -e 'import { unchanged } from "saltern"; console.log(unchanged("x").kind)'`;
    expect(await site.ok(imported)).toContain("unchanged");
  },
);
