// The states and their requisites as text, Mermaid or DOT. Users' text is only ever a label, never a name in the code.
import { defuse } from "../../shared/output/style.ts";
import { addTo } from "../../shared/state/extend.ts";
import { type Graph, type Node, readTarget } from "../../shared/state/graph.ts";
import { field } from "../../shared/state/low.ts";
import { asList } from "../../shared/values/value.ts";
import { namesFunctions } from "./calls.ts";
import type { Subject } from "./subject.ts";

interface Box {
  /** Its place in the run, from 1. */
  readonly number: number;
  readonly title: string;
  readonly detail: string;
}

/** `owner` has the requisite, and `target` is what it names. */
interface Link {
  readonly owner: Box;
  readonly requisite: string;
  readonly target: Box;
}

type Format = (boxes: readonly Box[], links: readonly Link[]) => string[];

const LONGEST_DETAIL = 80;

const oneLine = (text: string): string => defuse(text.replace(/\s+/g, " ")).trim();

function boxOf(node: Node, number: number, graph: Graph): Box {
  const { low, state, module } = node;
  const name = field(low, "name");
  const isNamed = name !== state.id && (namesFunctions(node) || graph.find(module, state.id).length > 1);
  const words = [
    state.function,
    isNamed ? name : [],
    module === "salt" && low.has("sls") ? asList(low.get("sls")).join(",") : [],
    module === "salt" && low.has("tgt") ? `on ${field(low, "tgt")}` : [],
  ];
  const detail = [...oneLine(words.flat().join(" "))];
  if (detail.length > LONGEST_DETAIL) detail.splice(LONGEST_DETAIL, detail.length, "...");
  return { number, title: oneLine(state.id), detail: detail.join("") };
}

function requisitesOf(node: Node, graph: Graph): (readonly [owner: Node, requisite: string, target: Node])[] {
  const named = (key: string): Node[] =>
    asList(node.low.get(key))
      .flatMap((target) => readTarget(target) ?? [])
      .flatMap(({ kind, pattern }) => graph.find(kind, pattern));
  const own = [...node.needs, ["listen", named("listen")] as const].filter(([kind]) => kind !== "prerequired");
  return [
    ...own.flatMap(([kind, targets]) => [...new Set(targets)].map((target) => [node, kind, target] as const)),
    ...named("listen_in").map((listener) => [listener, "listen", node] as const),
  ];
}

/** An arrow goes from the state that runs first. */
const ends = ({ owner, requisite, target }: Link): [string, string] =>
  requisite === "prereq" ? [`s${owner.number}`, `s${target.number}`] : [`s${target.number}`, `s${owner.number}`];

const isDashed = ({ requisite }: Link): boolean => requisite.startsWith("onfail");

const text: Format = (boxes, links) => {
  const width = String(boxes.length).length;
  const byOwner = new Map<Box, Link[]>();
  for (const link of links) addTo(byOwner, link.owner, link);
  return boxes.flatMap((box) => [
    `${String(box.number).padStart(width)}. ${box.title}  (${box.detail})`,
    ...(byOwner.get(box) ?? []).map(
      ({ requisite, target }) => `${" ".repeat(width + 4)}${requisite}: ${target.title} (${target.number})`,
    ),
  ]);
};

/**
 * Mermaid reads HTML, Markdown, icons and `direction` even in a quoted label, so all but plain words is written as
 * character codes.
 */
const MERMAID_SYNTAX = /[^\p{L}\p{N} .,/()_-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=direction) |(?<=www)\./giu;

const mermaidText = (label: string): string => label.replace(MERMAID_SYNTAX, (found) => `#${found.codePointAt(0)};`);

const mermaid: Format = (boxes, links) => [
  "flowchart TD",
  ...boxes.map(
    ({ number, title, detail }) => `  s${number}["(${number}) ${mermaidText(title)}<br>${mermaidText(detail)}"]`,
  ),
  ...links.map((link) => `  ${ends(link).join(` ${isDashed(link) ? "-.->" : "-->"}|${link.requisite}| `)}`),
];

/** Graphviz reads escapes such as `\N`, and entities such as `&lt;`. */
const dotText = (label: string): string => label.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");

const dot: Format = (boxes, links) => [
  "digraph steps {",
  "  node [shape=box, style=rounded];",
  ...boxes.map(
    ({ number, title, detail }) => `  s${number} [label="(${number}) ${dotText(title)}\\n${dotText(detail)}"];`,
  ),
  ...links.map(
    (link) => `  ${ends(link).join(" -> ")} [label="${link.requisite}"${isDashed(link) ? ", style=dashed" : ""}];`,
  ),
  "}",
];

const FORMATS = { text, mermaid, dot };

export function drawGraph({ graph, order }: Subject, format: keyof typeof FORMATS): string {
  const boxes = new Map(order.map((node, index) => [node, boxOf(node, index + 1, graph)]));
  const links = order
    .flatMap((node) => requisitesOf(node, graph))
    .flatMap(([from, requisite, to]) => {
      const [owner, target] = [boxes.get(from), boxes.get(to)];
      return owner && target ? { owner, requisite, target } : [];
    });
  return FORMATS[format]([...boxes.values()], links).join("\n");
}
