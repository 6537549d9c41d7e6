import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createContext } from "../../minion/context.ts";
import { RunningJob } from "../../minion/job.ts";
import { type TestContext, type TestSite, testContext } from "../../test/support/context.ts";
import { needsProgram } from "../../test/support/needs.ts";
import { scratch, until } from "../../test/support/scratch.ts";
import { customOf } from "../custom/catalogue.ts";
import { call, invoke, runDefinition } from "../functions/call.ts";
import { renderSls, renderText } from "../render/pipeline.ts";
import { repr } from "../values/repr.ts";
import { float, int, toDict, toPlain, tuple, type Value } from "../values/value.ts";
import { SOURCES } from "./sources.generated.ts";

/** `modules` are as in a tree: `_modules/a.py`. */
function site(modules: Record<string, string>, more: TestSite = {}) {
  const folder = scratch(modules);
  const chosen = process.env.TEST_PYTHON && { python_interpreter: process.env.TEST_PYTHON };
  const context = testContext({ ...more, options: { module_dirs: [folder], ...chosen, ...more.options } });
  return Object.assign(context, { folder });
}

const nextJob = ({ config, grains, log }: TestContext, job = new RunningJob()) =>
  createContext({ config, grains, log, job });

const plain = async (...request: Parameters<typeof call>) => toPlain(await call(...request));

const isRunning = (pid: number) => {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
};

describe.runIf(needsProgram("python3"))("Python modules", () => {
  test("a module sees what a template has done to the pillar since its last call", async () => {
    const context = site({ "_modules/m.py": "def p():\n  return __pillar__['a']['b']" }, { pillar: { a: { b: 1 } } });
    const source = "{{ salt['m.p']() }} {% do pillar.a.update(b=2) %}{{ salt['m.p']() }}";
    expect(await renderText(context, { source, path: "t" })).toBe("1 2");
  });

  test("values cross unchanged, both ways and through a callback", async () => {
    const context = site({ "_modules/m.py": "def echo(x):\n  return __salt__['grains.get']('absent', x)" });
    const scalar = fc.oneof(
      fc.constantFrom(null, true, false, "\ud800", "a\n\u2028\r"),
      fc.string({ unit: "binary" }),
      fc.bigInt().map(int),
      fc.integer(),
      fc.double().map(float),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        scalar,
        fc.array(tie("value")),
        fc.array(tie("value")).map(tuple),
        fc
          .array(fc.tuple(fc.oneof(fc.string(), fc.integer(), fc.constant(null)), tie("value")))
          .map((all) => new Map(all)),
      ),
    }));
    const crosses = async (one: Value) => void expect(repr(await call(context, "m.echo", [one]))).toBe(repr(one));
    await fc.assert(fc.asyncProperty(value, crosses), { seed: 1, numRuns: 200 });
    await crosses("é".repeat(2_000_000));
  });

  test("Python's other values become ours, or are refused by type", async () => {
    const context = site({
      "_modules/m.py": `import datetime, ipaddress
def kinds(): return [{"b": 1, "a": 2}.keys(), {3, 1}, range(2), datetime.date(2020, 1, 2), ipaddress.ip_network("10.0.0.0/8"), 2 ** 70, 1.0]
def odd(): return [object()]
def endless():
    a = []
    a.append(a)
    return a
def grow(items): items.append(2)`,
    });
    expect(repr(await call(context, "m.kinds"))).toBe(
      "[['b', 'a'], [1, 3], [0, 1], '2020-01-02', '10.0.0.0/8', 1180591620717411303424, 1.0]",
    );
    await expect(call(context, "m.odd")).rejects.toThrow(/m\.py: An object of type object cannot leave Python/);
    await expect(call(context, "m.endless")).rejects.toThrow(/holds itself/);
    const source = "{% set a = [1] %}{% do salt.m.grow(a) %}{{ a }}";
    expect(await renderText(context, { source, path: "t" })).toBe("[1, 2]");
  });

  test("a module is loaded by Salt's rules, and its signatures are known", async () => {
    const context = site({
      "_modules/file_name.py": `\uFEFF"""Doc."""\r
from helper import shout\r
__func_alias__ = {"list_": "list"}\r
__opts__ = {"own.option": 3}\r
def __init__(opts):\r
    global ID\r
    ID = opts["id"]\r
def __virtual__():\r
    return "chosen"\r
def list_(a, b=2, *more, c=object(), **named):\r
    """Lists things."""\r
    return [a, b, more, type(c).__name__, named, ID, __opts__["own.option"], shout("x")]\r
def _hidden(): pass`,
      "_modules/helper.py": "def shout(text): return text.upper()",
      "_modules/pack/__init__.py": "from .inner import deep",
      "_modules/pack/inner.py": "def deep(): return 'deep'",
      "_modules/shy.py": "def __virtual__(): return False, 'not here'\ndef f(): pass",
      "_modules/typo.py": "x = 1\ndef f(:\n  pass",
      "_modules/lacking.py": "import os\nimport salt.utils.vmware",
      "_modules/mytest.py": "__virtualname__ = 'test'\ndef __virtual__(): return True\ndef echo(text): return 'mine'",
    });
    expect(await plain(context, "chosen.list", [1])).toEqual([1, 2, [], "object", {}, "node1", 3, "X"]);
    expect((await plain(context, "chosen.list", [1, null, 3], { c: 1, d: 4 })).slice(0, 5)).toEqual([
      1,
      null,
      [3],
      "int",
      { d: 4 },
    ]);
    await expect(call(context, "chosen.list")).rejects.toThrow("'a' is required");
    expect(await plain(context, "sys.list_functions", ["chosen"])).toEqual(["chosen.list", "chosen.shout"]);
    expect((await plain(context, "sys.doc", ["chosen.list"]))["chosen.list"]).toContain("Lists things.");
    expect(await call(context, "pack.deep")).toBe("deep");
    expect([await call(context, "test.echo", ["x"]), await call(context, "test.ping")]).toEqual(["mine", true]);
    await expect(call(context, "shy.f")).rejects.toThrow(/declined.*not here/);
    await expect(call(context, "typo.f")).rejects.toThrow(/typo\.py, line 2: SyntaxError/);
    await expect(call(context, "lacking.f")).rejects.toThrow(/line 2: .*does not offer 'salt.utils.vmware'/);
  });

  test("calls nest in one interpreter, from threads too, and objects pass between Python modules", async () => {
    const context = site(
      {
        "_modules/a.py": `import os
from concurrent.futures import ThreadPoolExecutor
from salt.exceptions import CommandExecutionError
def down(n):
    if n == 0: return [os.getpid()]
    return [os.getpid()] + __salt__["slsutil.renderer"](string="{{ salt.a.down(%d) }}" % (n - 1))
def threads():
    with ThreadPoolExecutor(4) as pool: return list(pool.map(lambda n: len(down(n % 3)), range(12)))
def objects(): return __utils__["tool.make"]()(2), __salt__.b.apply(len, "abc"), __utils__["json.dumps"](__pillar__)
def errors():
    seen = ["no.such" in __salt__, "test.ping" in __salt__]
    for attempt in (lambda: __salt__["no.such"], lambda: __salt__["test.echo"](), lambda: __salt__["file.read"]("/no/such")):
        try: attempt()
        except (KeyError, TypeError, CommandExecutionError) as error: seen.append(type(error).__name__)
    return seen
def regrain():
    before = __grains__.get("colour")
    __salt__["grains.setval"]("colour", "red")
    return before, __grains__["colour"]
def status(): __context__["retcode"] = 3`,
        "_modules/b.py": "def apply(function, value): return function(value)",
        "_utils/tool.py": "def make(): return lambda n: n * 2",
      },
      { pillar: { p: 1 } },
    );
    const pids = (await call(context, "a.down", [3])) as number[];
    expect(pids).toEqual(Array(4).fill(pids[0]));
    expect(await call(context, "a.threads")).toEqual([1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3]);
    expect(await plain(context, "a.objects")).toEqual([4, 3, '{"p": 1}']);
    expect(await call(context, "a.errors")).toEqual([
      false,
      true,
      "KeyError",
      "SaltInvocationError",
      "CommandExecutionError",
    ]);
    expect(await plain(context, "a.regrain")).toEqual([null, "red"]);
    expect((await invoke(context, "a.status")).retcode).toBe(3);
  });

  test("a job starts clean in the same interpreter, and sees changed files; a beacon keeps its state", async () => {
    const context = site({
      "_modules/m.py": `import os, helper
calls = []
def count():
    calls.append(1)
    __context__["n"] = __context__.get("n", 0) + 1
    return [len(calls), __context__["n"], helper.WORD, os.getpid()]`,
      "_modules/helper.py": "WORD = 'old'",
      "_beacons/b.py":
        "seen = []\ndef __validate__(config): return True, ''\ndef beacon(config):\n  seen.append(1)\n  return [{'n': len(seen)}]",
    });
    const [, , , pid] = (await call(context, "m.count")) as Value[];
    expect(await call(context, "m.count")).toEqual([2, 2, "old", pid]);
    fs.writeFileSync(`${context.folder}/_modules/helper.py`, "WORD = 'newer'");
    expect(await call(nextJob(context), "m.count")).toEqual([1, 1, "newer", pid]);
    for (const n of [1, 2]) {
      const job = nextJob(context);
      const beacons = customOf(job, "beacons");
      expect(await beacons.find("b.validate")).toBeDefined();
      const { value } = await runDefinition("b.beacon", await beacons.get("b.beacon"), job, [[]], {});
      expect(toPlain(value)).toEqual([{ n }]);
    }
  });

  test("printing and logging go to the log, and an exception gives its file and line", async () => {
    const context = site({
      "_modules/m.py": `import logging, os, subprocess, sys
from salt.exceptions import CommandExecutionError
def noisy():
    print("é printed")
    os.write(1, b"\\xff raw\\n")
    subprocess.call("echo child; echo lost >&3", shell=True, close_fds=False)
    logging.getLogger(__name__).warning("%d logged", 2)
    logging.getLogger(__name__).trace("traced")
    return sys.stdin.read()
def broken():
    return {}["key"]
def refusing():
    raise CommandExecutionError("Not today.")
def leaving(): sys.exit(4)`,
    });
    expect(await call(context, "m.noisy")).toBe("");
    expect(context.logged).toEqual(expect.arrayContaining(["warning: 2 logged", "trace: traced"]));
    await until("what was printed", () => context.logged.includes("info: Python printed: child"));
    expect(context.logged).toContain("info: Python printed: é printed");
    const { message } = await call(context, "m.broken").catch((error) => error);
    expect(message).toMatch(/m\.py, line 11: KeyError: 'key'\nTraceback.*\n.*m\.py", line 11, in broken\n +return/);
    expect(message).not.toContain("<saltern>");
    await expect(call(context, "m.refusing")).rejects.toThrow(/m\.py, line 13: Not today\.$/);
    await expect(call(context, "m.leaving")).rejects.toThrow("SystemExit: 4");
  });

  test("a crash or a hang costs one call", async () => {
    const context = site({
      "_modules/m.py": `import os, resource, signal, subprocess, time
def fine(): return "fine"
def crash():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)
def hang(file):
    child = subprocess.Popen(["sleep", "1000"])
    __salt__["file.write"](file, str(child.pid))
    time.sleep(1000)`,
    });
    await expect(call(context, "m.crash")).rejects.toThrow(/killed by SIGSEGV[\s\S]*m\.py", line 5 in crash/);
    const [job, file] = [new RunningJob(), `${context.root}/out/pid`];
    const hung = call(nextJob(context, job), "m.hang", [file]).catch((error) => error.message);
    await until("the call to hang", () => fs.existsSync(file) && fs.statSync(file).size > 0);
    expect(await call(context, "m.fine")).toBe("fine");
    job.end();
    expect(await hung).toContain("ended with its job");
    await until("its command to end", () => !isRunning(Number(fs.readFileSync(file, "utf8"))));
    const limited = site({ "_modules/m.py": "def spin():\n  while True: pass" }, { options: { python_timeout: 0.2 } });
    await expect(call(limited, "m.spin")).rejects.toThrow("after 0.2 s, the limit that python_timeout sets");
    expect(await call(context, "m.fine")).toBe("fine");
  });

  test("with no Python, its modules say so and the rest works", async () => {
    const context = site({ "_modules/m.py": "def f(): pass" }, { options: { python_interpreter: "no-such-python" } });
    expect(await call(context, "test.ping")).toBe(true);
    expect(context.logged).toEqual([]);
    await expect(call(context, "m.f")).rejects.toThrow(/needs Python, and 'no-such-python' is not installed/);
    await expect(renderSls(context, { source: "#!py\n", path: "a.sls" })).rejects.toThrow("needs Python");
  });

  test("an installed Salt, and files in the working folder, are never imported", async () => {
    const host = scratch({ "lib/salt/__init__.py": "raise SystemExit('real')", "json.py": "raise SystemExit('cwd')" });
    const wrapper = `#!/bin/sh\ncd "${host}" && PYTHONPATH="${host}/lib" exec python3 "$@"\n`;
    fs.writeFileSync(`${host}/python`, wrapper, { mode: 0o755 });
    const module = "import salt.version\ndef f(): return salt.version.__version__";
    const context = site({ "_modules/m.py": module }, { options: { python_interpreter: `${host}/python` } });
    expect(await call(context, "m.f")).toBe("3006.0");
  });

  test("a state's mistakes fail that state alone, and a prereq's prediction changes nothing", async () => {
    const sls = `
unknown: {s.note: [{text: a}, {colour: red}]}
malformed: s.bad
raising: s.raising
first: {test.succeed_with_changes: [{prereq: [{s: last}]}]}
last: {s.note: [{name: "{{ pillar.file }}"}, {text: once}]}`;
    const file = `${scratch()}/notes`;
    const context = site(
      {
        "_states/s.py": `def note(name, text): return __states__["cmd.run"]("echo %s >>%s" % (text, name), unless=None)
def bad(name): return {"name": name, "result": True}
def raising(name): return 1 / 0`,
      },
      { files: { "a.sls": sls }, pillar: { file } },
    );
    const results = Object.values(await plain(context, "state.apply", ["a"]));
    expect(results.map(({ result }) => result)).toEqual([false, false, false, true, true]);
    expect(results[0].comment).toContain("has no argument 'colour'");
    expect(results[1].comment).toContain("returned no changes and no comment");
    expect(results[2].comment).toContain("s.py, line 3: ZeroDivisionError");
    expect(fs.readFileSync(file, "utf8")).toBe("once\n");
  });

  test("a rendered file's mistakes have its name and line", async () => {
    const context = site({});
    const source = "#!py\ndef run():\n    return missing";
    await expect(renderSls(context, { source, path: "web/init.sls" })).rejects.toThrow(
      /^web\/init\.sls, line 3: NameError[\s\S]*return missing/,
    );
    await expect(renderSls(context, { source: "#!py\n", path: "a.sls" })).rejects.toThrow("no function run()");
    const request = { source: "def run(): return 1", path: "t", renderer: "py" };
    await expect(renderText(context, request)).rejects.toThrow("must return text");
  });

  test("all of the salt package imports, and its cache keeps to its folder", async () => {
    const context = site(
      {
        "_modules/m.py": `import importlib, os
import salt.cache, salt.grains.core, salt.pillar, salt.utils.templates
from salt.beacons import network_settings
from salt.ext import six
from salt.ext.six.moves.urllib.parse import urlparse
def load(names): return [importlib.import_module(name).__name__ for name in names]
def cache():
    cache = salt.cache.Cache(__opts__)
    cache.store("../a", "../k.x", {1: b"v"})
    return [cache.list("../a"), cache.fetch("../a", "../k.x"), os.listdir(cache.cachedir), cache.flush("../a"), cache.contains("../a", "../k.x")]
def others():
    return [
        salt.grains.core.hostname()["host"], six.moves.urllib.parse.quote("a b"), urlparse("//h:1").port,
        salt.pillar.get_pillar(__opts__, {"tier": "x"}, "other").compile_pillar(),
        salt.utils.templates.JINJA("{{ a }}", from_str=True, to_str=True, context={"a": 1})["data"],
        network_settings.__validate__({"lo": {"nothing": {}}})[0], network_settings.validate([{"interfaces": {"lo": {"mtu": {}}}}])[0],
    ]`,
      },
      {
        grains: { fqdn: "a.b.c" },
        pillarFiles: { "top.sls": "base: {other: [p]}", "p.sls": "tier: {{ grains.tier }}" },
      },
    );
    const names = Object.keys(SOURCES).filter((name) => name.startsWith("salt."));
    expect(await call(context, "m.load", [names])).toEqual(names);
    expect(await call(context, "m.cache")).toEqual([
      ["../k.x"],
      new Map([[1, Buffer.from("v")]]),
      ["banks"],
      true,
      false,
    ]);
    expect(await call(context, "m.others")).toEqual(["a", "a%20b", 1, toDict({ tier: "x" }), "1", false, true]);
  });
});
