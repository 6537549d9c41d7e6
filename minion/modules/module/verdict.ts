// Whether a function's return is a failure, and why.
import { brief, failedStates } from "../../../shared/steps/causes.ts";
import { isDict, truthy, type Value } from "../../../shared/values/value.ts";

export const hasBadStatus = (value: Value): boolean =>
  value === false || (isDict(value) && (value.get("retcode") ?? 0) !== 0);

const reportsFailure = (value: Value): boolean =>
  isDict(value) && (value.get("result") === false || [...value.values()].some(reportsFailure));

export const isSuccess = (value: Value): boolean =>
  !hasBadStatus(value) && ((isDict(value) && value.get("result") === true) || !reportsFailure(value));

/** In the function's own words, where it has any. */
export function causeIn(value: Value): string {
  const comment = isDict(value) ? (value.get("comment") ?? null) : null;
  return truthy(comment) ? brief(comment) : (failedStates(value) ?? `it returned ${brief(value)}`);
}
