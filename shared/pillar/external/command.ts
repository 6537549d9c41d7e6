// `cmd_yaml` and `cmd_json`: the output of a command.
import { UserError } from "../../errors.ts";
import { text } from "../../functions/args.ts";
import { decodeText } from "../../host/text.ts";
import { loadYaml } from "../../render/yaml/load.ts";
import { parseJson } from "../../values/json.ts";
import { type Dict, isDict, typeName, type Value } from "../../values/value.ts";
import type { Compilation } from "../compilation.ts";
import { readSettings } from "./settings.ts";

const LIMIT_SECONDS = 300;
const OUTPUT = "the command's output";

/** The id may land inside quotes or outside, so no quoting is right for every command; it must need none. */
const PLAIN_ID = /^[\p{L}\p{N}_][\p{L}\p{N}_.@:+-]*$/u;

export async function fromCommand({ context }: Compilation, entry: Value, kind: string): Promise<Dict> {
  const { command } = readSettings(kind, { command: text() }, entry);
  const { id } = context.config;
  if (command.includes("%s") && !PLAIN_ID.test(id)) {
    throw new UserError(`The minion id '${id}' has characters that are not safe in a shell command.`);
  }
  const argv = ["/bin/sh", "-c", command.replaceAll("%s", id)];
  const { status, stdoutBytes, stderr, timedOut } = await context.exec(argv, { timeoutSeconds: LIMIT_SECONDS });
  if (timedOut) throw new UserError(`The command took over ${LIMIT_SECONDS} s.`);
  const ending = `The command ended with status ${status}: ${stderr.trim()}`;
  if (status < 0 || status >= 126) throw new UserError(ending);
  // Such commands as `cat /data/%s.yaml` fail for a minion that has no data, and Salt's users lean on that.
  if (status !== 0) context.log.warning(`Pillar of ${id}, ext_pillar ${kind}: ${ending}`);
  const output = decodeText(stdoutBytes, OUTPUT);
  if (!output.trim()) return new Map();
  const data = (kind === "cmd_json" ? parseJson(output, OUTPUT) : loadYaml(output, { file: OUTPUT })) ?? new Map();
  if (!isDict(data)) throw new UserError(`The command must print a mapping, and printed a ${typeName(data)}.`);
  return data;
}
