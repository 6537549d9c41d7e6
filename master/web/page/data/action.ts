import { useState } from "preact/hooks";
import { type Failure, failureOf } from "./client.ts";

export interface Action {
  readonly busy: boolean;
  readonly failure?: Failure;
  /** Does nothing while earlier work is under way. */
  run(work: () => Promise<unknown>): void;
}

/** Something that the user sets off, and how it is going. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  return {
    ...state,
    run(work) {
      if (state.busy) return;
      setState({ busy: true });
      work().then(
        () => setState({ busy: false }),
        (error) => setState({ busy: false, failure: failureOf(error) }),
      );
    },
  };
}
