// The option `reactor`: which files answer which tags.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { messageOf, type Place, UserError } from "../../shared/errors.ts";
import { listOf, readAs, text } from "../../shared/functions/args.ts";
import { decodeText } from "../../shared/host/text.ts";
import { loadYaml } from "../../shared/render/yaml/load.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { repr, str } from "../../shared/values/repr.ts";
import { asList, isDict, truthy, type Value } from "../../shared/values/value.ts";
import { reactorOptions } from "./reactor.options.ts";

export interface Rule {
  /** A glob. */
  readonly tag: string;
  /** Paths, globs and `salt://` URLs. */
  readonly sources: readonly string[];
}

function parseRules(written: Value | undefined, place: Place | undefined): Rule[] {
  const refuse = (value: Value): never => {
    const form = "- 'TAG': [salt://FILE.sls, ...]";
    throw new UserError(`Each entry of the reactor must read "${form}". This does not: ${repr(value)}`, place);
  };
  return (truthy(written) ? asList(written) : []).flatMap((entry) =>
    [...(isDict(entry) ? entry : refuse(entry))].map(([tag, files]) => ({
      tag: str(tag),
      sources: readAs(listOf(text()), files) ?? refuse(entry),
    })),
  );
}

/** The file that holds the rules, if the option names one. */
export function rulesFile(config: Config): string | undefined {
  const { reactor } = reactorOptions.read(config);
  return reactor && typeof reactor === "string" ? path.resolve(config.directory, reactor) : undefined;
}

export function configuredRules(config: Config): Rule[] {
  const [file, place] = [rulesFile(config), config.places.get("reactor")];
  if (!file) return parseRules(reactorOptions.read(config).reactor, place);
  try {
    return parseRules(loadYaml(decodeText(fs.readFileSync(file), file), { file }), { file });
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`The reactor's rules cannot be read: ${messageOf(error)}`, place);
  }
}

/** In the order of the rules, and each once. */
export const sourcesFor = (rules: readonly Rule[], tag: string): string[] => [
  ...new Set(rules.flatMap((rule) => (fnmatch(tag, rule.tag) ? rule.sources : []))),
];
