// Templates may wait. Every compiled node returns its result at once if it can, and otherwise a generator that yields
// only real promises. So there is one evaluator, and the parts of a template that do not wait are plain calls.

export type Steps<T> = Generator<Promise<unknown>, T, unknown>;

export class Pending<T> {
  constructor(readonly steps: Steps<T>) {}
}

export type Maybe<T> = T | Pending<T>;

/** For `yield*` in a generator. */
export function* wait<T>(result: Maybe<T>): Steps<T> {
  return result instanceof Pending ? yield* result.steps : result;
}

function* awaiting<T>(promise: Promise<T>): Steps<T> {
  return (yield promise) as T;
}

/** Takes in what host code returned. */
export const adopt = <T>(result: Maybe<T> | Promise<T>): Maybe<T> =>
  result instanceof Promise ? new Pending(awaiting(result)) : result;

function* continuing<A, B, C>(first: Pending<A>, next: (value: A, extra: C) => Maybe<B>, extra: C): Steps<B> {
  return yield* wait(next(yield* first.steps, extra));
}

/** Goes on with `next` once `first` is known. Handing `extra` through spares hot code a closure. */
export function after<A, B>(first: Maybe<A>, next: (value: A) => Maybe<B>): Maybe<B>;
export function after<A, B, C>(first: Maybe<A>, next: (value: A, extra: C) => Maybe<B>, extra: C): Maybe<B>;
export function after<A, B, C>(first: Maybe<A>, next: (value: A, extra?: C) => Maybe<B>, extra?: C): Maybe<B> {
  return first instanceof Pending ? new Pending(continuing(first, next, extra)) : next(first, extra);
}

type Step<T, R, C> = (item: T, extra: C) => Maybe<R | undefined>;

function* resuming<T, R, C>(
  first: Pending<R | undefined>,
  items: readonly T[],
  from: number,
  step: Step<T, R, C>,
  extra: C,
): Steps<R | undefined> {
  let result = yield* first.steps;
  for (let i = from; result === undefined && i < items.length; i++) result = yield* wait(step(items[i] as T, extra));
  return result;
}

/** Runs `step` on each item in turn, until one gives a result. */
export function each<T, R, C>(items: readonly T[], step: Step<T, R, C>, extra: C): Maybe<R | undefined> {
  for (let i = 0; i < items.length; i++) {
    const result = step(items[i] as T, extra);
    if (result instanceof Pending) return new Pending(resuming(result, items, i + 1, step, extra));
    if (result !== undefined) return result;
  }
  return undefined;
}

function* collecting<T, R, C>(
  first: Pending<R>,
  items: readonly T[],
  made: R[],
  make: (item: T, extra: C) => Maybe<R>,
  extra: C,
): Steps<R[]> {
  made.push(yield* first.steps);
  while (made.length < items.length) made.push(yield* wait(make(items[made.length] as T, extra)));
  return made;
}

/** `map`, one item after the other. */
export function collect<T, R, C>(items: readonly T[], make: (item: T, extra: C) => Maybe<R>, extra: C): Maybe<R[]> {
  const made: R[] = [];
  for (const item of items) {
    const result = make(item, extra);
    if (result instanceof Pending) return new Pending(collecting(result, items, made, make, extra));
    made.push(result);
  }
  return made;
}

/** The one driver. Templates catch nothing, so a rejection ends the render. */
export async function drive<T>(result: Maybe<T>): Promise<T> {
  if (!(result instanceof Pending)) return result;
  let state = result.steps.next();
  while (!state.done) state = result.steps.next(await state.value);
  return state.value;
}
