// Turns values into JSON that holds no secret that we can tell: by its name, by its look, or by knowing it from a pillar.
import type { Call } from "../../../../shared/functions/fleet.ts";
import { isSecretName, MASK, mayGiveSecret } from "../../../../shared/functions/secrets.ts";
import { str } from "../../../../shared/values/repr.ts";
import { type Dict, Float, isDict, isList, type Value } from "../../../../shared/values/value.ts";
import type * as shapes from "../shapes/common.ts";

/** Anything shorter turns up in other text by chance. */
const SHORTEST_KNOWN = 6;

/** Pillar data is never shown as such. In other text only its secrets are looked for, not a release's name. */
const HOLDS_PILLAR = /^pillar(_override)?$/;

const WORD = "(?:pass(?:word|wd|phrase)|secret|token|api_?key|(?:secret|access|private)_key)";

/** Each keeps its first group, and masks the rest. */
const LOOKS = [
  /(-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----)[\s\S]*?(?=-----END |$)/g,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)/g,
  /(\bauthorization["']?: {0,4}["']?(?:basic|bearer|token) )[^\s"']+/gi,
  new RegExp(`(${WORD}["']?[ \\t]{0,40}(?:=>|[:=])[ \\t]{0,40})(?:"[^"\\n]*"|'[^'\\n]*'|\\S+)`, "gi"),
];

/** Names such as `db-password` and `aws.secret_key` too. */
const namesSecret = (name: string): boolean => isSecretName(name.replace(/[-. ]/g, "_"));

const isFunctionOfSecrets = (name: Value | undefined): boolean =>
  typeof name === "string" && /^\w+\.\w+$/.test(name) && mayGiveSecret(name);

/** A step, or `module.run`, gives a function's answer as its changes. */
function withoutSecretAnswers(result: Dict): Dict {
  const changes = result.get("changes");
  if (!result.has("result") || !isDict(changes) || !changes.size) return result;
  const holdsOne = [result.get("name"), ...changes.keys()].some(isFunctionOfSecrets);
  return holdsOne ? new Map(result).set("changes", MASK) : result;
}

/** The texts under secret names. The lines of a long one count too, for a diff puts a mark before each. */
function secretsIn(value: Value | undefined, isSecret = false): string[] {
  if (isList(value)) return value.flatMap((item) => secretsIn(item, isSecret));
  if (isDict(value))
    return [...value].flatMap(([key, item]) =>
      secretsIn(item, isSecret || (!HOLDS_PILLAR.test(str(key)) && namesSecret(str(key)))),
    );
  const lines = isSecret && (typeof value === "string" || typeof value === "number") ? str(value).split("\n") : [];
  return lines.map((line) => line.trim()).filter((line) => line.length >= SHORTEST_KNOWN);
}

export class Mask {
  constructor(
    /** The longest first, for one may hold another. */
    private readonly known: readonly string[] = [],
  ) {}

  /** One that knows the secrets of these pillars too. */
  knowing(...pillars: (Value | undefined)[]): Mask {
    const all = new Set([...this.known, ...pillars.flatMap((pillar) => secretsIn(pillar))]);
    return new Mask([...all].sort((a, b) => b.length - a.length));
  }

  text(text: string): string {
    const scrubbed = this.known.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
    return LOOKS.reduce((rest, look) => rest.replace(look, `$1${MASK}`), scrubbed);
  }

  maybe(text: string | undefined): string | undefined {
    return text === undefined ? undefined : this.text(text);
  }

  /** What JSON has no form for, such as bytes or a huge integer, becomes text. */
  data(value: Value, isSecret = false): unknown {
    if (isDict(value)) return this.mapping(value, isSecret);
    if (value === null || (typeof value === "boolean" && !isSecret)) return value;
    if (isList(value)) return value.map((item) => this.data(item, isSecret));
    if (isSecret) return MASK;
    if (value instanceof Float) return value.value;
    if (typeof value === "number" && Number.isFinite(value)) return value;
    return this.text(value instanceof Uint8Array ? Buffer.from(value).toString() : str(value));
  }

  /** Under a secret name, a mapping keeps its keys. */
  mapping(dict: Dict, isSecret = false): Record<string, unknown> {
    return Object.fromEntries(
      [...withoutSecretAnswers(dict)].map(([key, item]) => [
        this.text(str(key)),
        this.data(item, isSecret || namesSecret(str(key))),
      ]),
    );
  }

  /** For a call that `maskCall` has had. */
  call({ function: name, args, kwargs }: Call): shapes.Call {
    return { function: name, args: args.map((arg) => this.data(arg)), kwargs: this.mapping(kwargs) };
  }

  /** The `changes` of a state's result, with the diff of a file apart. */
  changes(result: Dict): { diff?: string; changes?: unknown } {
    const all = withoutSecretAnswers(result).get("changes");
    if (!isDict(all)) return { changes: all ? this.data(all) : undefined };
    const [diff, rest] = [all.get("diff"), new Map(all)];
    if (typeof diff === "string") rest.delete("diff");
    return {
      diff: typeof diff === "string" ? this.text(diff) : undefined,
      changes: rest.size ? this.mapping(rest) : undefined,
    };
  }
}
