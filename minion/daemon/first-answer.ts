// Tries candidates in order, but does not wait for a slow one before it begins the next.

export interface Contest<Candidate, Answer> {
  readonly candidates: readonly Candidate[];
  /** Tried after the candidates, but only while one of those is still silent. */
  readonly spares?: readonly Candidate[];
  /** How long one attempt has to itself. */
  readonly headStartMs: number;
  /** Gives nothing if it failed, and never throws. Its signal aborts when another has won. */
  attempt(candidate: Candidate, signal: AbortSignal): Promise<Answer | undefined>;
}

export function firstAnswer<Candidate, Answer>(contest: Contest<Candidate, Answer>): Promise<Answer | undefined> {
  const [left, spares] = [[...contest.candidates], [...(contest.spares ?? [])]];
  const open = new Set<AbortController>();
  let timer: NodeJS.Timeout | undefined;
  return new Promise((resolve) => {
    const end = (answer: Answer | undefined): void => {
      clearTimeout(timer);
      for (const loser of open) loser.abort();
      resolve(answer);
    };
    const begin = async (candidate: Candidate | undefined): Promise<void> => {
      if (candidate === undefined) return;
      const own = new AbortController();
      open.add(own);
      clearTimeout(timer);
      timer = setTimeout(() => begin(left.shift() ?? spares.shift()), contest.headStartMs);
      const answer = await contest.attempt(candidate, own.signal);
      if (own.signal.aborted) return;
      open.delete(own);
      if (answer !== undefined || (!left.length && !open.size)) end(answer);
      else await begin(left.shift());
    };
    if (left.length) void begin(left.shift());
    else end(undefined);
  });
}
