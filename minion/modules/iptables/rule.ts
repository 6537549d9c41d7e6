// From a state's arguments to the words of a rule, and from a saved rule back to its options.
import { UserError } from "../../../shared/errors.ts";
import { wordsOf } from "../../../shared/functions/tool.ts";
import { str } from "../../../shared/values/repr.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { asList, type Dict, type Value } from "../../../shared/values/value.ts";

/** The target and its options, which iptables knows only once it has read the target. */
const OF_TARGET = new RegExp(
  `^(${wordsOf(`(and|or|xor)-(mark|mask|tos) (add|del)-set (save|restore|tproxy)-mark (dst|src)-pfx on-(ip|port)
    (hl|ttl)-(dec|inc|set) (hmark|led|log|nflog|queue|set|to|ulog)-.+ rateest-(ewmalog|interval|name) (ct|exp)events
    (ct|nf)?mask addr checksum-fill clamp-mss-to-pmtu clustermac delude ecn-tcp-remove exist gateway hash-init hashmode
    helper honeypot label local-node new nodst notrack persistent prefix random(-fully)? reject-with reset restore reuse
    selctx shift static strip-options tarpit timeout tname to total-nodes ttl type zone`).join("|")})$`,
);

const NEGATION = /^(!\s*|not\s+|not(?=\d))/;

/** Options whose value is free text: one word, never negated. */
const isProse = (key: string): boolean => key === "comment" || OF_TARGET.test(key);

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** None, True and an empty text give the bare option, and False none at all. A list is joined with commas. */
function option(key: string, value: Value | undefined): string[] {
  if (value === undefined || value === false) return [];
  const flag = key.length === 1 ? `-${key}` : `--${key}`;
  const items = value === true ? [] : asList(value).map(str);
  const isNegated = !isProse(key) && items.some((item) => NEGATION.test(item));
  const text = items.map((item) => (isNegated ? item.replace(NEGATION, "") : item)).join();
  const needsQuotes = key === "comment" || (isProse(key) && /[\s"'\\]/.test(text));
  return [[isNegated ? "!" : "", flag, needsQuotes ? quoted(text) : text].filter(Boolean).join(" ")];
}

class RuleWriter {
  readonly #left: Map<string, Value>;
  readonly parts: string[] = [];

  constructor(options: Dict) {
    this.#left = new Map([...options].map(([key, value]) => [str(key), value]));
  }

  get keys(): string[] {
    return [...this.#left.keys()];
  }

  take(key: string): Value | undefined {
    const value = this.#left.get(key);
    this.#left.delete(key);
    return value;
  }

  /** Writes an argument as an option, after the match that offers it. */
  put(key: string, as = key, match?: string): void {
    const written = option(as, this.take(key));
    if (written.length && match && !this.parts.includes(`-m ${match}`)) this.parts.push(`-m ${match}`);
    this.parts.push(...written);
  }
}

/** A rule as iptables is given it. The order is Salt's, as rules whose matches are in another order count as different. */
export function buildRule(options: Dict): string {
  const rule = new RuleWriter(options);
  const matches = asList(rule.take("match")).flatMap((one) => wordsOf(str(one).replaceAll(",", " ")));
  // The match `policy` has an option `proto` of its own.
  const isPolicy = options.get("match") === "policy";
  rule.put("if", "i");
  rule.put("of", "o");
  if (!isPolicy) rule.put("proto", "p");
  rule.put("protocol", "p");
  for (const match of matches) {
    rule.parts.push(`-m ${match}`);
    if (["pknock", "quota2", "recent"].includes(match)) rule.put("name_", "name");
  }
  rule.put("proto");
  for (const set of asList(rule.take("match-set"))) rule.parts.push("-m set", ...option("match-set", set));
  rule.put("connstate", "state", "state");
  rule.put("dport");
  rule.put("sport");
  if (rule.keys.some((key) => /^[ds]ports$/.test(key)) && !["proto", "protocol", "p"].some((key) => options.has(key))) {
    throw new UserError("A rule with 'dports' or 'sports' needs a 'protocol'.");
  }
  rule.put("dports", "dports", "multiport");
  rule.put("sports", "sports", "multiport");
  rule.put("comment", "comment", "comment");
  if (options.get("set")) rule.put("set", "match-set");
  const target = [rule.take("target"), rule.take("jump"), rule.take("j")].find((one) => one);
  for (const key of rule.keys) if (!OF_TARGET.test(key)) rule.put(key, key === "name_" ? "name" : key);
  rule.parts.push(...option("jump", target));
  for (const key of rule.keys) rule.put(key);
  return rule.parts.join(" ");
}

const LONG_NAMES = new Map(
  Object.entries({
    p: "protocol",
    s: "source",
    d: "destination",
    j: "jump",
    g: "goto",
    i: "in-interface",
    o: "out-interface",
    f: "fragment",
    m: "match",
    sport: "source_port",
    dport: "destination_port",
    sports: "source-ports",
    dports: "destination-ports",
  }),
);

export type ParsedRule = Map<string, string[]>;

/** Each option's values, by its long name. A negated value starts with `! `. */
export function parseRule(text: string): ParsedRule {
  const found: { key: string; words: string[] }[] = [];
  let negation: string[] = [];
  for (const word of shellSplit(text)) {
    const last = found.at(-1);
    const isText = last && !last.words.length && /^(comment|string|\w*log-prefix)$/.test(last.key);
    if (word === "!" && !isText) negation = [word];
    else if (/^--?[a-z]/i.test(word) && !isText)
      found.push({ key: word.replace(/^-+/, ""), words: negation.splice(0) });
    else last?.words.push(word);
  }
  const parsed: ParsedRule = new Map();
  for (const { key, words } of found) {
    const name = LONG_NAMES.get(key) ?? key;
    parsed.set(name, [...(parsed.get(name) ?? []), words.join(" ")]);
  }
  return parsed;
}
