// Past each limit the refusal names its option, and both daemons go on.
import { expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";

const RUNAWAY = "(a+)+b";
const LONG = "a".repeat(60);
const small = {
  ...{ max_message_size: 1, max_file_size: 1, max_command_output: 4, max_template_output: 1, max_include_depth: 2 },
  ...{ max_yaml_depth: 30, max_yaml_aliases: 5, max_template_depth: 20, max_template_steps: 20_000 },
  ...{ max_template_seconds: 1, max_regex_seconds: 0.2, worker_memory: 200 },
};
const chain = (folder: string) => [1, 2, 3, 4].map((n) => [`${folder}/c${n}.sls`, n < 4 ? `include: [c${n + 1}]` : ""]);

const fleet = sharedFleet({
  minions: { web: { motto: LONG } },
  masterOptions: { ...small, max_target_seconds: 0.2, max_minion_event_rate: 0.5, peer: { web: ["test.ping"] } },
  minionOptions: small,
  files: {
    ...Object.fromEntries([...chain("salt"), ...chain("pillar")]),
    "pillar/top.sls": "base: {deep: [c1], slow: [slow]}",
    "pillar/slow.sls": `a: {{ '${LONG}' | regex_search('${RUNAWAY}') }}`,
    "out/long": LONG,
    "salt/large.sls": "#".repeat(2 << 20),
    "salt/nested.sls": "[".repeat(40) + "]".repeat(40),
    "salt/aliases.sls": "a: &a [1, 2, 3]\nb: [*a, *a]",
    "salt/steps.sls": "{% for a in range(99999) %}{% endfor %}",
    "salt/heavy.sls": "{% for a in range(99999) %}{% do ('a,' * 100000).split(',') %}{% endfor %}",
    "salt/recursion.sls": "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
    "salt/output.sls": "{{ 'a' * 2000000 }}",
    "salt/hoard.sls": "{% set all = [] %}{% for a in range(50) %}{% do all.append([a] * 9000000) %}{% endfor %}",
    "salt/regex.sls": `{{ '${LONG}' | regex_replace('${RUNAWAY}', '') }}`,
    "salt/flood.sls": "{% for a in range(2000) %}{% do salt['event.send']('app/flood') %}{% endfor %}",
  },
});

test.each([
  ["max_file_size", "salt web state.apply large"],
  ["max_yaml_depth", "salt web state.apply nested"],
  ["max_yaml_aliases", "salt web state.apply aliases"],
  ["max_template_steps", "salt web state.apply steps"],
  ["max_template_seconds", "salt web state.apply heavy"],
  ["max_template_depth", "salt web state.apply recursion"],
  ["max_template_output", "salt web state.apply output"],
  ["worker_memory", "salt web state.apply hoard"],
  ["max_include_depth", "salt web state.apply c1"],
  ["max_regex_seconds", "salt web state.apply regex"],
  ["max_command_output", "salt web cmd.run 'yes more'"],
  ["max_message_size", "salt web cmd.run 'seq 300000'"],
  ["max_target_seconds", `salt -P 'motto:${RUNAWAY}' test.ping`],
  ["max_target_seconds", `salt -C 'web and P@motto:${RUNAWAY}' test.ping`],
  ["max_target_seconds", `salt web mine.get 'motto:${RUNAWAY}' test.ping grain_pcre`],
  ["max_target_seconds", `salt web publish.publish 'motto:${RUNAWAY}' test.ping tgt_type=grain_pcre`],
  ["max_regex_seconds", `salt web match.grain_pcre 'motto:${RUNAWAY}'`],
  ["max_regex_seconds", `salt web file.replace $ROOT/out/long '${RUNAWAY}' x`],
  ["max_regex_seconds", `salt web state.single file.replace $ROOT/out/long pattern='${RUNAWAY}' repl=x`],
  ["max_include_depth", "salt-run pillar.show_pillar deep"],
  ["max_regex_seconds", "salt-run pillar.show_pillar slow"],
  ["max_minion_event_rate", "salt web state.apply flood"],
])("%s stops %s", async (option, command) => {
  const { stdout, stderr } = await fleet.sh(command);
  expect(stdout + stderr + (command.startsWith("salt-run") ? fleet.logs() : "")).toContain(`(${option})`);
});

test("a hoard is refused at its line, before the worker ends", async () => {
  expect((await fleet.sh("salt web state.apply hoard")).stdout).toMatch(/line 1: The template was stopped/);
});

test("a pattern that might run away, and does not, finds its minions", async () => {
  expect(await fleet.json("salt -C 'E@(w|e)+b and P@motto:(a+)+$' test.ping --out=json")).toEqual({ web: true });
});

test("the daemons still work", () => fleet.answering(["web"]));
