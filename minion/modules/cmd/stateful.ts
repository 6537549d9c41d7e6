// A `stateful` command says by itself whether it changed anything.
import type { Report } from "../../../shared/functions/state.ts";
import { parseJson } from "../../../shared/values/json.ts";
import { str } from "../../../shared/values/repr.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { type Dict, isDict, toDict, type Value } from "../../../shared/values/value.ts";
import type { Ran } from "./run.ts";

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** What it said, and the output that came before that. */
function statement(stdout: string): { said: Dict; before: string } | undefined {
  const json = attempt(() => parseJson(stdout));
  if (json !== undefined) return isDict(json) ? { said: json, before: "" } : undefined;
  const lines = stdout.trimEnd().split("\n");
  const pairs = attempt(() => shellSplit(lines.pop() ?? ""))?.map((word) => word.split(/=(.*)/s));
  if (!pairs?.every((pair) => pair.length > 1)) return undefined;
  return {
    said: new Map<Value, Value>(pairs.map(([name = "", value = ""]) => [name, value])),
    before: lines.join("\n"),
  };
}

export function reinterpret(ran: Ran): Report {
  const result = !ran.retcode;
  if (!ran.stdout) return { result, changes: {}, comment: ran.stderr };
  const found = statement(ran.stdout);
  const changed = str(found?.said.get("changed") ?? "no").toLowerCase();
  if (!found || !/^(true|yes|1|false|no|0)$/.test(changed)) {
    const comment =
      "A stateful command must print a JSON object, or end with a line such as: changed=yes comment='Done'";
    return { result: false, changes: ran, comment };
  }
  const comment = str(found.said.get("comment") ?? "");
  found.said.delete("comment");
  const changes = new Map([...toDict(ran), ...found.said, ["stdout", found.before]]);
  return { result, comment, changes: /^[ty1]/.test(changed) ? changes : {} };
}
