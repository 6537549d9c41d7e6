import { change, failed, type Plan, type StateContext } from "../../../shared/functions/state.ts";

/** The plan of a state that lacks a path. A dry run gives the states that it requires the benefit of the doubt. */
export function lacking(path: string, { state }: StateContext): Plan {
  const comment = `${path} is not there.`;
  if (!state.required?.().length) return failed(comment);
  return change(
    {},
    () => ({ result: false, comment }),
    `${path} is not there yet: a state that this one requires has to make it.`,
  );
}
