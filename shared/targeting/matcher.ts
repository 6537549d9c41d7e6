import { UserError } from "../errors.ts";
import type { Dict } from "../values/value.ts";

/** What a target is tried on. All but the id may be left out when the matcher does not need it. */
export interface Candidate {
  readonly id: string;
  readonly grains?: Dict;
  readonly pillar?: Dict;
  readonly labels?: ReadonlyMap<string, string>;
}

/** Makes the test of a regular expression, which matches from the start of a text. It throws for one that is not valid. */
export type Regexes = (pattern: string) => { match(text: string): unknown };

/** A compiled target. */
export interface Matcher {
  (candidate: Candidate): boolean;
  readonly needsGrains: boolean;
  readonly needsPillar: boolean;
  readonly needsLabels: boolean;
}

/** A target that is malformed, or names a nodegroup or a type that does not exist. */
export class TargetError extends UserError {}

export const matcher = (test: (candidate: Candidate) => boolean, needs?: "grains" | "pillar" | "labels"): Matcher =>
  Object.assign(test, {
    needsGrains: needs === "grains",
    needsPillar: needs === "pillar",
    needsLabels: needs === "labels",
  });

/** A matcher that needs whatever one of its parts needs. */
export const combined = (parts: readonly Matcher[], test: (candidate: Candidate) => boolean): Matcher =>
  Object.assign(test, {
    needsGrains: parts.some((part) => part.needsGrains),
    needsPillar: parts.some((part) => part.needsPillar),
    needsLabels: parts.some((part) => part.needsLabels),
  });

export const anyOf = (parts: readonly Matcher[]): Matcher => combined(parts, (one) => parts.some((part) => part(one)));

export const allOf = (parts: readonly Matcher[]): Matcher => combined(parts, (one) => parts.every((part) => part(one)));
