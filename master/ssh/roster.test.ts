import path from "node:path";
import { expect, test } from "vitest";
import { toValue } from "../../shared/values/value.ts";
import { testContext } from "../../test/support/context.ts";
import { scratch } from "../../test/support/scratch.ts";
import { sshArguments } from "./client.ts";
import { Roster } from "./roster.ts";

async function rosterOf(text: string, options = {}) {
  const roster_file = path.join(scratch({ roster: text }), "roster");
  const context = testContext({ options: { roster_file, ...options } });
  return { roster: await Roster.read(context), config: context.config };
}

test("an entry wins over roster_defaults, and those over the options", async () => {
  const { roster } = await rosterOf(
    "\uFEFFa: 10.0.0.1\r\nb:\r\n  user: bo\r\n  grains: {x: 1}\r\n  minion_opts: {grains: {y: 2}}\r\n7:\r\nbad: {nope: 1}",
    { roster_defaults: { user: "dee" }, ssh_user: "flag", ssh_port: 2222, ssh_list_nodegroups: { g: "a,b" } },
  );
  const hosts = roster.match({ expression: "?", type: "glob" });
  expect(hosts.map(({ id, host, user, port }) => [id, host, user, port])).toEqual([
    ["7", "7", "dee", 2222],
    ["a", "10.0.0.1", "dee", 2222],
    ["b", "b", "bo", 2222],
  ]);
  expect(hosts[2]?.minion_opts).toEqual(toValue({ grains: { y: 2, x: 1 } }));
  expect(roster.match({ expression: "g", type: "nodegroup" })).toHaveLength(2);
  expect(() => roster.match({ expression: "os:Debian", type: "grain" })).toThrow("not by grain");
});

test.each([
  ["host: -oProxyCommand=true", "'host' must be a host name"],
  ["host: a;true", "'host' must be a host name"],
  ["user: -x", "'user' must be a user name"],
  ["port: 70000", "from 1 to 65535"],
  ["pasword: x", "there is no roster key 'pasword'"],
  ["tty: True", "'tty' is not supported"],
  ['passwd: "hunter\\n2"', "'passwd' must be one line of text."],
  ["thin_dir: here", "an absolute path"],
  ["minion_opts: {id: b}", "cannot set 'id'"],
])("%s is refused with its line", async (line, message) => {
  const { roster } = await rosterOf(`a:\n  timeout: 5\n  ${line}\n`);
  expect(() => roster.host("a")).toThrow(message);
  expect(() => roster.host("a")).toThrow("roster, line 3: The host 'a'");
});

test("another kind of roster, and a file that is none, are refused", async () => {
  await expect(rosterOf("", { roster: "ansible" })).rejects.toThrow("The roster kind 'ansible' is not supported");
  await expect(rosterOf("- a")).rejects.toThrow("this is a list");
  await expect(rosterOf("", { roster_file: "/no/such" })).rejects.toThrow("There is no roster file /no/such");
});

test("ssh gets a host's options without Salt's quotes, and its name after --", async () => {
  const { roster, config } = await rosterOf(`a: {passwd: hunter2, ssh_options: ['ProxyCommand="ssh -W %h:%p jump"']}`);
  const words = sshArguments(config, roster.host("a"), "true");
  expect(words).toContain("ProxyCommand=ssh -W %h:%p jump");
  expect(words.slice(-3)).toEqual(["--", "a", "true"]);
  expect(words.join(" ")).not.toContain("hunter2");
});
