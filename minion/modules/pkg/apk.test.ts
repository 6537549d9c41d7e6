import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";

/** A stand-in that answers as apk-tools 2 documents. */
function alpine() {
  const installed = new Map([["py3-six", "1.0-r0"]]);
  const offered = ["py3-six-1.0-r0", "py3-six-1.1_rc1-r0", "py3-six-1.1-r2", "jq-1.7-r0"];
  const changes: string[] = [];
  const answer = (words: string[]): string[] => {
    const [verb, ...rest] = words[0] === "--wait" ? words.slice(2) : words;
    const names = rest.filter((word) => !word.startsWith("-"));
    if (verb === "info") return names.length ? [] : [...installed].map((pair) => pair.join("-"));
    if (verb === "search") return offered.filter((one) => names.some((name) => one.startsWith(name)));
    if (verb === "update") return [];
    changes.push([verb, ...rest].join(" "));
    for (const [name = "", version] of names.map((word) => word.split("="))) {
      const newest = offered.findLast((one) => one.startsWith(name))?.slice(name.length + 1) ?? "";
      if (verb === "add") installed.set(name, version ?? newest);
      else installed.delete(name);
    }
    return [];
  };
  const exec = async ([, ...words]: readonly string[]) => {
    const stdout = answer(words).join("\n");
    return { pid: 1, status: 0, stdout, stderr: "", stdoutBytes: Buffer.from(stdout), timedOut: false };
  };
  return { context: testContext({ grains: { os_family: "Alpine" }, exec }), changes, observe: () => [...installed] };
}

test("apk installs, upgrades without pinning, and removes", async () => {
  const { context, changes, observe } = alpine();
  await converges(context, "pkg.installed", { name: "all", pkgs: ["jq", { "py3-six": ">1.0-r0, <1.1" }] }, { observe });
  const { applied } = await converges(context, "pkg.latest", { name: "py3-six" }, { observe });
  expect(applied.changes).toEqual({ "py3-six": { old: "1.1_rc1-r0", new: "1.1-r2" } });
  await converges(context, "pkg.purged", { name: "jq" }, { observe });
  expect(changes).toEqual(["add jq py3-six=1.1_rc1-r0", "add --upgrade py3-six", "del --purge jq"]);
  expect(toPlain(await call({ ...context, memo: new Map() }, "pkg.list_pkgs"))).toEqual({ "py3-six": "1.1-r2" });
});

test.each([
  ["pkg.held", "apk has no holds"],
  ["pkgrepo.managed", "/etc/apk/repositories"],
  ["chocolatey.installed", "chocolatey.installed is a state for Windows"],
  ["sysrc.managed", "sysrc.managed is a state for FreeBSD"],
])("%s is refused on Alpine", async (state, why) => {
  const result = await applyState(alpine().context, state, { name: "jq" });
  expect(result).toMatchObject({ result: false, comment: expect.stringContaining(why) });
});
