import { distance } from "fastest-levenshtein";

/** The known word that `word` is most likely a slip for. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = Math.max(2, Math.floor(word.length / 3));
  for (const candidate of known) {
    const apart = distance(word.toLowerCase(), candidate.toLowerCase());
    if (apart <= limit) [best, limit] = [candidate, apart - 1];
  }
  return best;
}

/** A sentence to append to an error, with its leading blank, or nothing. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const guess = nearest(word, known);
  return guess === undefined ? "" : ` Did you mean '${guess}'?`;
}
