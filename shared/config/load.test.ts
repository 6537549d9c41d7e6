import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { integer, optional } from "../functions/args.ts";
import { createLogger } from "../host/log.ts";
import { toPlain } from "../values/value.ts";
import { checkOptions } from "./check.ts";
import { OptionGroup } from "./config.ts";
import { generalOptions, logOptions } from "./core.options.ts";
import { loadConfig } from "./load.ts";
import { loggerFor } from "./logging.ts";
import { optionsDict } from "./options-dict.ts";

const ports = new OptionGroup("Ports", ["minion"], { master_port: optional(integer(), 4506) });
const groups = [generalOptions, logOptions, ports];

function load(files: Record<string, string | Uint8Array>, overrides = {}) {
  const directory = scratch(files);
  return loadConfig("minion", { directory, overrides: { root_dir: directory, ...overrides }, groups });
}

describe("loadConfig", () => {
  test("included files merge with each other, replace the main file's options, and yield to the command line", () => {
    const config = load(
      {
        minion: "id: web1\nroots: {base: [a], dev: [d]}\nlevel: 1\ninclude: extra/*.yml\n",
        "minion.d/1.conf": "roots: {base: [b]}\nlevel: 2\nflag: file\n",
        "minion.d/2.conf": "roots: {base: [c]}\n",
        "minion.d/notes.txt": "level: 9\n",
        "minion.d/.hidden.conf": "level: 9\n",
        "extra/a.yml": "level: 3\ninclude: [../minion, b.inc]\n",
        "extra/b.inc": "deep: yes\n",
      },
      { flag: "typed" },
    );
    expect(toPlain(config.written)).toMatchObject({ level: 3, flag: "typed", deep: true });
    expect(toPlain(config.written.get("roots") ?? null)).toEqual({ base: ["b", "c"] });
    expect(config.places.get("level")).toEqual({ file: path.join(config.directory, "extra/a.yml"), line: 1 });
  });

  test("a BOM, CRLF, trailing blanks and no final newline change nothing", () => {
    const config = load({ minion: "\uFEFFid: wéb1  \r\nmaster_port: 1 " });
    expect([config.id, ports.read(config).master_port]).toEqual(["wéb1", 1]);
  });

  test("the id is the option's, else the minion_id file's, and always text", () => {
    expect(load({ minion: "id: 123", minion_id: "other" }).id).toBe("123");
    expect(load({ minion_id: "\uFEFFkept\r\n" }).id).toBe("kept");
  });

  test("mistakes name their file and line", () => {
    expect(() => load({ "minion.d/x.conf": "id: a\nb:\n\t- c\n" })).toThrow(/x\.conf, line 3/);
    expect(() => load({ minion: "- a" })).toThrow(/minion: It must hold/);
    expect(() => ports.read(load({ minion: "id: a\nmaster_port: soon" }))).toThrow(/line 2.*whole number/);
    expect(() => loadConfig("minion", { directory: `${scratch()}/absent` })).toThrow(/no configuration folder/);
  });
});

test("optionsDict lays what is written over the defaults", () => {
  const options = toPlain(optionsDict(load({ minion: "id: a\nlog_level: info\nshop: {currency: EUR}" })));
  expect(options).toMatchObject({
    id: "a",
    master_port: 4506,
    log_level: "info",
    shop: { currency: "EUR" },
    test: false,
  });
});

test("a command warns of slips alone, and a daemon of all that has no effect", async () => {
  const config = load({
    minion: "id: a\nmastr_port: 1\nsudo_user: bob\nuser: root\nzmq_backlog: 5\nmysql.host: db\nshop_currency: EUR\n",
  });
  const warnings = async (kind: "daemon" | "command") => {
    const said: string[] = [];
    await checkOptions(
      config,
      createLogger("warning", (_, message) => said.push(message)),
      kind,
    );
    return said;
  };
  const slip = expect.stringMatching(/line 2: There is no option 'mastr_port'. Did you mean 'master_port'/);
  expect(await warnings("command")).toEqual([slip]);
  expect(await warnings("daemon")).toEqual([
    slip,
    expect.stringContaining("'sudo_user'"),
    expect.stringMatching(/: shop_currency\.$/),
  ]);
});

test("the log file is below root_dir, and has a level of its own", () => {
  const config = load({ minion: "id: a\nlog_level: quiet\nlog_file: /var/log/m\nlog_level_logfile: info" });
  loggerFor(config).info("kept");
  loggerFor(config).debug("dropped");
  expect(fs.readFileSync(`${config.root}/var/log/m`, "utf8")).toMatch(/^\S+ \[INFO {4}\] kept\n$/);
});

test("saltern.d wins over Salt's files, adds to their grains, and may hold files for one program alone", () => {
  const { written } = load({
    minion: "master: salts\ngrains: {a: 1, b: 1}\n",
    "saltern.d/1.conf": "master: [one]\n",
    "saltern.d/2.minion.conf": "master: [two]\ngrains: {b: 2}\n",
    "saltern.d/3.master.conf": "master: three\n",
  });
  expect(toPlain(written)).toMatchObject({ master: ["two"], grains: { a: 1, b: 2 } });
});
