// Labels are what the master says of a minion, where grains are what a minion says of itself.
import { UserError } from "../../shared/errors.ts";

export type Labels = ReadonlyMap<string, string>;

export const NO_LABELS: Labels = new Map();

/** Each must fit in one word of a compound target, and match itself as a glob. */
export function checkLabels(labels: Labels): void {
  for (const [name, value] of labels) {
    if (!/^\w[\w./-]{0,62}$/.test(name)) {
      throw new UserError(`'${name}' cannot be a label's name. Use up to 63 letters, digits and any of _ . / -`);
    }
    if (!/^[^\s\p{C}*?[\]]{1,255}$/u.test(value)) {
      throw new UserError(
        `The label '${name}' needs a value of 1 to 255 characters, with no blank and none of * ? [ ]`,
      );
    }
  }
}

/** Reads `name=value` words. */
export function parseLabels(words: readonly string[]): Map<string, string> {
  const labels = new Map<string, string>();
  for (const word of words) {
    const [, name, value = ""] = /^([^=]*)=(.*)$/s.exec(word) ?? [];
    if (name === undefined) throw new UserError(`A label is written NAME=VALUE, not '${word}'.`);
    if (labels.has(name)) throw new UserError(`The label '${name}' is given twice, and can have one value.`);
    labels.set(name, value);
  }
  checkLabels(labels);
  return labels;
}

export const describeLabels = (labels: Labels): string => [...labels].map((pair) => pair.join("=")).join(" ");

export const labelsToColumn = (labels: Labels): string => JSON.stringify([...labels].sort());

export const labelsFromColumn = (column: string): Labels => (column === "[]" ? NO_LABELS : new Map(JSON.parse(column)));
