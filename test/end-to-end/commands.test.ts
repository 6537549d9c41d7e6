// The master's commands, as an operator types them, against real daemons.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sharedFleet, startFleet } from "../support/fleet.ts";
import { needsProgram } from "../support/needs.ts";
import { claimPort } from "../support/ports.ts";
import { until } from "../support/scratch.ts";
import { QUIET, Site } from "../support/site.ts";

type Tree = Record<string, Record<string, unknown>>;

const jidIn = (text: string): string => /\d{20}/.exec(text)?.[0] ?? "none";

describe("a fleet of three, and a fourth that is down", () => {
  const fleet = sharedFleet({
    minions: { web1: { upstream: "db:5432" }, web2: {}, web3: {}, gone: {} },
    masterOptions: { "mysql.password": "swordfish" },
    files: {
      "salt/fine.sls": "quiet:\n  test.succeed_without_changes\nloud:\n  test.succeed_with_changes\n",
      "pillar/top.sls": "base:\n  'web*': [app]\n",
      "pillar/app.sls": "owner: {{ grains.id }}-{{ grains.get('tier', 'none') }}\n",
      "slow-first.sh": `[ $1 != web1 ] || until [ -e @ROOT@/out/slid-web3 ]; do sleep 0.05; done; touch @ROOT@/out/slid-$1`,
    },
  });

  beforeAll(async () => {
    await fleet.stop("gone");
    await until("the master to miss it", async () => (await fleet.ok("salt-run manage.not_present")).includes("gone"));
  });

  describe("salt", () => {
    test("is `master exec` too, and prints the nested form with no colour in a pipe", async () => {
      expect(await fleet.ok("salt web1 test.ping")).toBe("web1:\n    True\n");
      expect(await fleet.ok("master exec web1 test.ping --force-color")).toContain("\x1b[0;36mweb1");
      expect(await fleet.ok("salt 'web[12]' --preview-target")).toBe("- web1\n- web2\n");
      expect(await fleet.ok("salt -G --delimiter '|' 'upstream|db:5432' --preview-target")).toBe("- web1\n");
    });

    test.runIf(needsProgram("script"))("colours a terminal, unless NO_COLOR is set", async () => {
      expect(await fleet.ok("TERM=xterm script -qec 'salt web1 test.ping' /dev/null")).toContain("\x1b[0;36mweb1");
      expect(await fleet.ok("TERM=xterm NO_COLOR=1 script -qec 'salt web1 test.ping' /dev/null")).not.toContain("\x1b");
    });

    test("never takes silence for success", async () => {
      const { status, stdout, stderr } = await fleet.sh("salt gone test.ping -t 0.1 --summary");
      expect(stdout).toContain("gone:\n    Minion did not return. [Not connected]");
      expect(stdout).toContain("# of minions that did not return: 1");
      expect([status, stderr]).toEqual([1, "ERROR: Minions did not return: gone\n"]);
      expect(await fleet.sh("salt gone test.ping -t 0.1 --hide-timeout")).toMatchObject({ status: 1, stdout: "" });
      const misspelt = await fleet.sh("salt -L web1,wbe2 test.ping");
      expect([misspelt.status, misspelt.stderr]).toEqual([1, "ERROR: Minions did not return: wbe2\n"]);
    });

    test("prints states with the highstate outputter, to a file if asked", async () => {
      const flags = "--state-output=terse --state-verbose=False --out-file out/report";
      expect(await fleet.ok(`salt web1 state.apply fine ${flags}`)).toBe("");
      expect(fleet.read("out/report")).toMatch(/^web1:\n {2}Name: loud .* Changed .*\n\nSummary for web1/);
    });

    test.each(["", "--out-indent=2", "--out-indent=0", "--out-indent=-1"])(
      "writes JSON as salt-call does: %s",
      async (indent) => {
        const entries = Array.from({ length: 20 }, (_, i) => `k${i}: [${i}.0, {${i}: "é\\n\\x85"}, {}]`);
        const words = `slsutil.merge '{${entries.join(", ")}}' {} --out=json ${indent}`;
        const local = await fleet.ok(`salt-call -c minions/web1 --local ${words}`);
        expect(local).toContain("19.0");
        expect(await fleet.ok(`salt web1 ${words}`)).toBe(local.replace('"local"', '"web1"'));
      },
    );

    test("keeps remarks out of JSON", async () => {
      const { stdout, stderr } = await fleet.sh("salt web1 test.ping -v --summary --out=json");
      expect(JSON.parse(stdout)).toEqual({ web1: true });
      expect(stderr).toMatch(/Executing job with jid \d{20}.*# of minions returned: 1/s);
    });

    test("runs several functions in turn", async () => {
      expect(await fleet.json("salt web1 test.echo,test.ping,cmd.run 'a,,echo b' --out=json")).toEqual({
        web1: { "test.echo": "a", "test.ping": true, "cmd.run": "b" },
      });
      expect((await fleet.sh("salt web1 cmd.run,test.ping 'exit 3,'")).status).toBe(1);
    });

    test("draws a subset from those that are connected", async () => {
      const drawn = await fleet.json("salt '*' test.ping --subset 3 --static --out=json");
      expect(drawn).toEqual({ web1: true, web2: true, web3: true });
    });

    test("slides its batch past a slow minion", async () => {
      await fleet.ok(`salt 'web*' -b 2 cmd.run "sh $ROOT/slow-first.sh {{ grains.id }}" template=jinja`);
      expect(fs.existsSync(fleet.path("out/slid-web1"))).toBe(true);
    });

    test("gives the same output in a batch, with the highest status, and lists whom --failhard spared", async () => {
      const command = "salt 'web*' cmd.run 'echo no; exit 7' --static";
      expect(await fleet.sh(`${command} -b 1`)).toEqual({ ...(await fleet.sh(command)), status: 7 });
      const halted = await fleet.sh(`${command} -b 1 --failhard`);
      expect(halted).toMatchObject({ status: 7, stdout: "web1:\n    no\n" });
      expect(halted.stderr).toContain("not touched: web2 web3");
    });

    test("runs a batch in the background under one id", async () => {
      const jid = jidIn(await fleet.ok("salt 'web*' test.ping -b 1 --async"));
      const gathered = async (): Promise<unknown> =>
        (await fleet.json(`salt-run jobs.lookup_jid ${jid} --out=json`)).boss;
      expect(await until("the returns", gathered)).toEqual({ web1: true, web2: true, web3: true });
    });

    test("says on Ctrl-C how to get the returns, and starts no further minion", async () => {
      const gate = "until [ -e $ROOT/out/open ]; do sleep 0.05; done; echo through";
      const running = fleet.begin(`salt 'web*' -b 1 --show-jid cmd.run "${gate}"`);
      const jid = await until("the job", () => /\d{20}/.exec(running.output())?.[0]);
      running.child.kill("SIGINT");
      expect(await running.finished).toMatchObject({
        status: 130,
        stderr: expect.stringContaining(`lookup_jid ${jid}`),
      });
      await fleet.ok("salt-run jobs.active");
      fleet.write("out/open", "");
      await until("its return", async () => (await fleet.ok(`salt-run jobs.lookup_jid ${jid}`)).includes("through"));
      expect(Object.keys(await fleet.json("salt-run jobs.last_run function=cmd.run --out=json"))).toEqual([jid]);
    });

    test("shows documentation once", async () => {
      expect((await fleet.ok("salt 'web*' -d test.echo")).match(/^test\.echo:$/gm)).toHaveLength(1);
    });

    test.each([
      ["salt web1", "Give a target and a function"],
      ["salt -G -L a test.ping", "not both"],
      ["salt web1 test.ping -b none", "batch size"],
      ["salt web1 test.ping -t soon", "must be a number of seconds"],
      ["salt web1 test.ping --out=jsno", "no outputter 'jsno'"],
      ["salt -R %all test.ping", "not supported"],
      ["salt -N nosuch test.ping", "nosuch"],
      ["salt-run manage.upp", "manage.up"],
      ["salt-run jobs.lookup_jid 1", "no job 1"],
      ["salt-run error.error name=Oops message=why", "Oops: why"],
      ["salt-key -d web1 web2 -y", "'web2' belongs to no flag"],
      ["salt-key -d web1", "nothing was changed"],
      ["salt-cp web1 nosuch out/x", "no file nosuch"],
      ["salt-cp web1 salt out/x", "--chunked"],
    ])("refuses: %s", async (command, words) => {
      const { status, stderr } = await fleet.sh(command);
      expect(stderr).toContain(words);
      expect(stderr).not.toMatch(/\n +at /);
      expect(status).toBeGreaterThan(0);
    });
  });

  describe("salt-cp", () => {
    test("copies a file, byte for byte", async () => {
      fleet.write("blob", randomBytes(5000));
      await fleet.ok("salt-cp web1 blob $ROOT/out/blob && cmp blob out/blob");
      expect((await fleet.sh("salt-cp web1 blob $ROOT/out/no/such/folder")).status).toBe(1);
    });

    test("copies a tree in pieces, with modes, empty files and empty folders", async () => {
      fleet.write("tree/deep/large", randomBytes(2_500_000));
      await fleet.ok("mkdir tree/hollow && touch tree/nothing && chmod 750 tree/nothing");
      await fleet.ok("master cp web2 --chunked tree $ROOT/out && diff -r tree out/tree");
      expect(fs.statSync(fleet.path("out/tree/nothing")).mode & 0o777).toBe(0o750);
    });
  });

  describe("salt-run", () => {
    const run = <T = Tree>(words: string): Promise<T> => fleet.json<T>(`salt-run ${words} --out=json`);

    test("tells who is up", async () => {
      expect(await run("manage.status tgt=gone -t 0.1")).toEqual({ up: [], down: ["gone"] });
      expect(await run("manage.alived subset=web1,gone show_ip=True")).toEqual({ web1: "127.0.0.1" });
      const versions = await run("manage.versions");
      expect(versions).toMatchObject({ "Minion offline": { gone: false }, "Up to date": { web1: versions.Master } });
    });

    test("finds jobs, and tells which succeeded", async () => {
      const jid = jidIn(
        (await fleet.sh("salt web1 cmd.run 'echo x; false' --show-jid --metadata '{ticket: 7}'")).stdout,
      );
      expect(
        await run("jobs.list_jobs search_metadata='{ticket: 7}' search_target='w*' start_time=2020-01-01"),
      ).toEqual({
        [jid]: expect.objectContaining({ Function: "cmd.run", Target: "web1", Metadata: { ticket: 7 } }),
      });
      expect(await run("jobs.list_jobs end_time='2020, Jan 01 10:00'")).toEqual({});
      expect(await run(`jobs.exit_success ${jid}`)).toEqual({ web1: false });
      expect((await run(`jobs.print_job ${jid}`))[jid]?.Result).toEqual({
        web1: { return: "x", retcode: 1, success: false },
      });
      const unsent = jidIn((await fleet.sh("salt gone test.ping -t 0.1 --show-jid")).stdout);
      expect(await run(`jobs.lookup_jid ${unsent} missing=True`)).toEqual({ gone: "Minion did not return" });
    });

    test("shows pillar, the cache and the file server", async () => {
      expect(await run("pillar.show_pillar web1 tier=front")).toEqual({ owner: "web1-front" });
      expect(await run("pillar.show_top")).toEqual({ base: { "web*": ["app"] } });
      expect(await run("cache.pillar web3")).toEqual({ web3: { owner: "web3-none" } });
      expect(await run("cache.clear_pillar web3")).toBe(true);
      expect(await run("cache.pillar web3")).toEqual({ web3: {} });
      expect(await run("fileserver.file_list")).toEqual(["fine.sls"]);
    });

    test("streams events", async () => {
      const watching = fleet.begin("salt-run state.event 'shop/*' count=1");
      await until("the event", async () => {
        await fleet.ok("salt-run event.send shop/open '{door: 1}'");
        return watching.output();
      });
      const { status, stdout } = await watching.finished;
      expect([status, stdout]).toEqual([0, expect.stringMatching(/^shop\/open\t\{"door": 1, "_stamp": ".*"\}\n$/)]);
    });

    test("ends a stream when its reader does", async () => {
      const watching = fleet.begin("salt-run state.event 'shop/*' | head -n 1");
      await until("the pipeline to end", async () => {
        await fleet.ok("salt-run event.send shop/open");
        return watching.child.exitCode === 0;
      });
    });

    test("takes a job's id only once", async () => {
      const command = "salt-run --jid 20200102030405060708 test.arg";
      await fleet.ok(command);
      expect(await fleet.sh(command)).toMatchObject({ status: 1, stderr: expect.stringContaining("already") });
    });

    test("reaches minions, runners and wheel functions from the master's own functions", async () => {
      expect(await run("salt.execute web1 test.echo arg='[hi]'")).toEqual({ web1: "hi" });
      expect(await run("salt.cmd saltutil.cmd web1 test.ping")).toMatchObject({ web1: { ret: true, retcode: 0 } });
      expect(await run("salt.cmd saltutil.runner config.get key=id")).toBe("boss");
      const wheel = async (words: string): Promise<unknown> => (await run(`salt.cmd saltutil.wheel ${words}`)).return;
      expect(await wheel("key.name_match 'g*,*3'")).toEqual({ minions: ["gone", "web3"] });
      expect(await wheel("minions.connected")).toEqual(["web1", "web2", "web3"]);
      expect(await wheel("config.values")).toMatchObject({ id: "boss", "mysql.password": "**********" });
      expect(await fleet.sh("salt web1 saltutil.runner manage.up")).toMatchObject({
        status: 1,
        stdout: expect.stringContaining("master"),
      });
    });

    test("documents its runners", async () => {
      expect(await fleet.ok("salt-run -d jobs")).toContain("jobs.lookup_jid(jid, ");
    });
  });
});

test("keys are shown before they change, and can be managed while the master is down", async () => {
  const fleet = await startFleet();
  await fleet.addMinion("new", { accept: false });
  const row = await until("its key", async () =>
    /^new +pending +127\.0\.0\.1 +(\S+)$/m.exec(await fleet.ok("master keys list")),
  );
  expect(await fleet.ok("echo n | master keys accept new")).toContain(row[1]);
  const fingers = await fleet.json("salt-key -F --out=json");
  expect(fingers).toEqual({ local: { "master.pub": expect.any(String) }, minions_pre: { new: row[1] } });

  await fleet.stop("master");
  expect(await fleet.sh("salt '*' test.ping")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("not running"),
  });
  expect(await fleet.json("salt-key -F --out=json")).toEqual(fingers);
  expect(await fleet.ok("echo | salt-key -a 'n*'")).toContain("Key for minion new accepted.");
  await fleet.start("master");
  await fleet.answering(["new"]);

  expect(await fleet.ok("salt-key -r new -y")).toContain("does not match any unaccepted keys");
  await fleet.ok("echo | salt-key -d new");
  expect(await fleet.ok("salt-key")).toBe("Accepted Keys:\nnew\nDenied Keys:\nUnaccepted Keys:\nRejected Keys:\n");
});

test("-d returns once a daemon has started, and says why if it cannot", async () => {
  const site = new Site();
  onTestFinished(() => site.close());
  const port = await claimPort();
  site.configure("etc/master", { root_dir: "@ROOT@/run", interface: "127.0.0.1", ret_port: port });
  site.configure("etc/minion", {
    id: "web1",
    root_dir: "@ROOT@/run",
    master: "127.0.0.1",
    master_port: port,
    ...QUIET,
  });
  await site.ok("salt-master -d --pid-file out/pid");
  expect(await site.json("salt-run manage.present --out=json")).toEqual([]);
  expect(await site.sh("salt-master -d")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Another master"),
  });
  await site.ok("salt-minion -d");
  await until("its key", async () => (await site.ok("salt-key")).includes("web1"));
  process.kill(Number(site.read("out/pid").trim() || Number.NaN), "SIGTERM");
  await until("the pid file to go", () => !fs.existsSync(site.path("out/pid")));
});
