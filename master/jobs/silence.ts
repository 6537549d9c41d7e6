import type { Reply } from "../../shared/functions/fleet.ts";
import { str } from "../../shared/values/repr.ts";
import type { Value } from "../../shared/values/value.ts";

/** What a minion returned, or in the words that Salt users' scripts look for, that it did not. */
export function returnOf({ status, value }: Reply): Value {
  if (status === "unreachable") return "Minion did not return. [Not connected]";
  if (status === "timed out") return `Minion did not return. [No response]\n${str(value)}`;
  return status === "lost" ? `Minion did not return. [Lost]\n${str(value)}` : value;
}
