// The table of rules. Each gives sentences led by their file and line, as the engine's own errors are.
import type { Node } from "../../../shared/state/graph.ts";
import type { Subject } from "../subject.ts";
import { callArguments, stateArguments, unknownFunctions, unknownStates } from "./definitions.ts";
import { missingSls, missingSources } from "./files.ts";
import { type Finding, findingOf, tidy } from "./findings.ts";
import { grainsInPillarTop } from "./pillar-top.ts";
import { cycles, danglingRequisites, isAboutCycle } from "./requisites.ts";
import { haltsAlways, uncheckedDeploys } from "./slips.ts";
import { badTargets, rolloutArguments, stepsWithoutStates } from "./steps.ts";

type Sentences = string[] | Promise<string[]>;

interface Rule {
  readonly name: string;
  readonly severity: Finding["severity"];
  find(subject: Subject): Sentences;
}

const eachState =
  (find: (node: Node, subject: Subject) => Sentences): Rule["find"] =>
  async (subject) =>
    (await Promise.all(subject.order.map((node) => find(node, subject)))).flat();

const RULES: readonly Rule[] = [
  { name: "compile", severity: "error", find: ({ errors }) => errors.filter((error) => !isAboutCycle(error)) },
  { name: "unknown-state", severity: "error", find: eachState(unknownStates) },
  { name: "unknown-function", severity: "error", find: eachState(unknownFunctions) },
  { name: "argument", severity: "error", find: eachState(stateArguments) },
  { name: "argument", severity: "error", find: eachState(callArguments) },
  { name: "argument", severity: "error", find: eachState(rolloutArguments) },
  { name: "argument", severity: "error", find: eachState(stepsWithoutStates) },
  { name: "target", severity: "error", find: eachState(badTargets) },
  { name: "dangling-requisite", severity: "error", find: danglingRequisites },
  { name: "cycle", severity: "error", find: cycles },
  { name: "missing-sls", severity: "error", find: eachState(missingSls) },
  { name: "missing-source", severity: "warning", find: eachState(missingSources) },
  { name: "halts-always", severity: "warning", find: eachState(haltsAlways) },
  { name: "unchecked-deploy", severity: "warning", find: uncheckedDeploys },
  { name: "grain-in-pillar-top", severity: "warning", find: grainsInPillarTop },
];

export async function lintSubject(subject: Subject): Promise<Finding[]> {
  const found: Finding[][] = [];
  for (const { name, severity, find } of RULES) {
    found.push((await find(subject)).map((sentence) => findingOf(name, severity, sentence)));
  }
  return tidy(found.flat());
}
