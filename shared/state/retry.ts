import { flag, number, readAs } from "../functions/args.ts";
import { didYouMean } from "../values/nearest.ts";
import { repr, str } from "../values/repr.ts";
import { isDict, truthy } from "../values/value.ts";
import { about } from "./graph.ts";
import type { Low } from "./low.ts";

export interface Retry {
  /** Counting the first. */
  attempts: number;
  /** Seconds between attempts, and how many more may be added at random. */
  interval: number;
  splay: number;
  /** The result that ends the attempts. */
  until: boolean;
}

const DEFAULTS: Readonly<Retry> = { attempts: 2, interval: 30, splay: 0, until: true };

/** A setting that cannot be used keeps its default, as in Salt, and adds to `warnings`. */
export function readRetry(low: Low, warnings: string[]): Retry | undefined {
  const written = low.get("retry");
  if (written === undefined || written === false) return undefined;
  const retry = { ...DEFAULTS };
  const warn = (what: string): unknown => warnings.push(about(low, "retry", `'retry' ${what}`));
  if (!isDict(written)) {
    if (written !== true && truthy(written)) warn("must be True or a mapping, so it uses its defaults.");
    return retry;
  }
  for (const [key, value] of written) {
    const [amount, wanted] = [readAs(number(), value), readAs(flag(), value)];
    if (!Object.hasOwn(DEFAULTS, str(key))) warn(`has no '${str(key)}'.${didYouMean(str(key), Object.keys(DEFAULTS))}`);
    else if (key === "until" && wanted !== undefined) retry.until = wanted;
    else if (key !== "until" && amount !== undefined && amount >= 0) retry[key as "attempts"] = amount;
    else warn(`cannot use '${str(key)}: ${repr(value)}', so it uses its default.`);
  }
  return retry;
}

export const pauseOf = ({ interval, splay }: Retry): number => interval + Math.floor(Math.random() * (splay + 1));
