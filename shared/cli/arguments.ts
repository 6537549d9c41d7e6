// Salt's reading of the words after a function's name: each is YAML, unless that would spoil ordinary text.
import { UserError } from "../errors.ts";
import { loadYaml } from "../render/yaml/load.ts";
import { type Dict, isDict, isList, type Value } from "../values/value.ts";

const KEYWORD = /^([\p{L}_][\p{L}\p{N}_.-]*)=(?!=)(.*)$/su;

const staysText = (word: string): boolean =>
  ["", "---", "...", "|", "!"].includes(word.trim()) || /[\t\r\n]/.test(word) || /^[\d_]*_[\d_]*$/.test(word.trim());

/** The value of one word. */
export function typeWord(word: string): Value {
  if (staysText(word)) return word;
  if (word === "None") return null;
  let value: Value;
  try {
    value = loadYaml(word, { file: "the command line" });
  } catch (error) {
    if (error instanceof UserError) return word;
    throw error;
  }
  if (isDict(value)) return word.startsWith("{") ? value : word;
  if (isList(value)) return word.startsWith("[") ? value : word;
  const lostComment = word.includes("#") && (value === null || typeof value === "string");
  return lostComment || value instanceof Uint8Array ? word : value;
}

/** A mapping or list may be spread over lines after `name=`, which keeps `pillar='{...}'` from becoming a word. */
function keywordIn(word: string): [name: string, value: string] | undefined {
  const [, name, value = ""] = KEYWORD.exec(word) ?? [];
  if (name === undefined) return undefined;
  if (!value.replace(/\n$/, "").includes("\n")) return [name, value.replace(/\n$/, "")];
  return name === "pillar" && value.startsWith("{") ? [name, value.replace(/\s*\n\s*/g, " ").trim()] : undefined;
}

/** The name and the typed value in `name=value`. Undefined for any other word. */
export function splitKeyword(word: string): [name: string, value: Value] | undefined {
  const keyword = keywordIn(word);
  return keyword && [keyword[0], typeWord(keyword[1])];
}

/** `noParse` names the keywords whose values stay text. */
export function parseCallArguments(
  words: readonly string[],
  noParse: readonly string[] = [],
): { args: Value[]; kwargs: Dict } {
  const args: Value[] = [];
  const kwargs: Dict = new Map();
  for (const word of words) {
    const keyword = keywordIn(word);
    if (!keyword) args.push(typeWord(word));
    else kwargs.set(keyword[0], noParse.includes(keyword[0]) ? keyword[1] : typeWord(keyword[1]));
  }
  return { args, kwargs };
}
