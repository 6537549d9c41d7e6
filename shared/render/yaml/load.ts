import { describePlace, type Place, UserError } from "../../errors.ts";
import type { Value } from "../../values/value.ts";
import type { Places } from "../places.ts";
import { DuplicateKey, readWithLibrary } from "./construct.ts";
import { readFast } from "./fast.ts";
import { YamlMistake } from "./parse.ts";

export interface LoadOptions {
  /** Names the text in errors. */
  readonly file?: string;
  /** In place of `file`, for a text that was put together: where each of its lines came from. */
  readonly origin?: (line: number) => Place;
  /** Is told the line of every key and item. */
  readonly places?: Places;
  /** For other programs' files: `0644` is octal, as the standard has it. */
  readonly octal?: boolean;
}

const CONTROL = /(?![\t\n\x85])\p{Cc}/u;

function describe(mistake: YamlMistake, text: string, origin: (line: number) => Place): UserError {
  const before = text.slice(0, mistake.offset).split("\n");
  const [line = "", next = ""] = text.split("\n", before.length + 1).slice(before.length - 1);
  if (mistake instanceof DuplicateKey) {
    const first = describePlace(origin(mistake.firstLine));
    return new UserError(`${mistake.message} The first is at ${first}.`, origin(before.length));
  }
  // The library may stumble on the line before a tab. No line is quoted: a rendered one may hold a secret.
  const tabbed = [line, next].findIndex((one) => /^ *\t\s*\S/.test(one));
  const reason = tabbed < 0 ? mistake.message : "The line is indented with a tab. Indent with spaces.";
  return new UserError(`Invalid YAML: ${reason}`, origin(before.length + Math.max(tabbed, 0)));
}

/** Reads one YAML document as Salt does. An empty one is None. A mistake is a `UserError` with its line. */
export function loadYaml(source: string, { file = "YAML text", origin, places, octal }: LoadOptions = {}): Value {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  try {
    const control = text.search(CONTROL);
    if (control >= 0) throw new YamlMistake("It holds a control character; write it as an escape in quotes.", control);
    const value = octal ? undefined : readFast(text, places);
    return value === undefined ? readWithLibrary(text, places, octal) : value;
  } catch (error) {
    throw error instanceof YamlMistake
      ? describe(error, text, origin ?? places?.origin ?? ((line) => ({ file, line })))
      : error;
  }
}
