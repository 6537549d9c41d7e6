// `salt '*' f,g a,b`: several functions on one command line.
import { parseCallArguments } from "../../shared/cli/arguments.ts";
import { ExitError } from "../../shared/cli/command.ts";
import type { Call } from "../../shared/functions/fleet.ts";

/** Salt's status for a command line that does not add up. */
const MISMATCH = 42;

/** Separators that stand alone part the words if there are just enough of them. Else any separator does. */
function groupWords(words: readonly string[], groups: number, separator: string): string[][] {
  const standAlone = words.filter((word) => word === separator).length === groups - 1;
  const grouped: string[][] = [[]];
  for (const word of words) {
    const parts = standAlone && word !== separator ? [word] : word.split(separator);
    for (const [i, part] of parts.entries()) {
      if (i > 0) grouped.push([]);
      if (part || parts.length === 1) grouped.at(-1)?.push(part);
    }
  }
  return grouped;
}

export function readCalls(
  names: string,
  words: readonly string[],
  noParse: readonly string[],
  separator = ",",
): Call[] {
  const functions = names.split(",");
  const groups = functions.length === 1 ? [words] : groupWords(words, functions.length, separator);
  if (words.length && groups.length !== functions.length) {
    const counts = `${functions.length} functions need as many lists of arguments, and there are ${groups.length}`;
    throw new ExitError(`${counts}. Put '${separator}' between the lists, even the empty ones.`, MISMATCH);
  }
  return functions.map((name, i) => ({ function: name, ...parseCallArguments(groups[i] ?? [], noParse) }));
}
