// For a state whose apply is several separate changes.
import { messageOf } from "../errors.ts";
import type { Data } from "../values/value.ts";
import { type Apply, type ApplyContext, change, type Plan, unchanged } from "./state.ts";

type Changes = Record<string, Data>;

export interface Stage {
  /** Finishes both "would be ..." and "was ...". */
  readonly done: string;
  run(context: ApplyContext): Changes | Promise<Changes>;
}

/** If a stage fails, the result still has the changes of those before it. */
export function planStages(subject: string, all: readonly (Stage | undefined)[], otherwise: string): Plan {
  const stages = all.filter((stage) => stage !== undefined);
  if (!stages.length) return unchanged(`${subject} ${otherwise}`);
  const story = stages.map(({ done }) => done).join(", and ");
  const apply: Apply = async (context) => {
    const changes: Changes = {};
    try {
      for (const stage of stages) Object.assign(changes, await stage.run(context));
      return { changes, comment: `${subject} was ${story}` };
    } catch (error) {
      return { result: false, changes, comment: messageOf(error) };
    }
  };
  return change({}, apply, `${subject} would be ${story}`);
}
