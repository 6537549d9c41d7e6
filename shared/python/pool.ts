// Calls that overlap get an interpreter each, so that one which crashes or hangs takes no other with it.
import type { Logger } from "../host/log.ts";
import { Interpreter } from "./interpreter.ts";

const MOST_IDLE = 3;

interface Idle {
  readonly interpreter: Interpreter;
  readonly program: string;
  /** The module that has it to itself, if one does. */
  readonly owner?: string;
  readonly job: string;
}

let idle: Idle[] = [];

export type Need = Omit<Idle, "interpreter">;

/** Prefers the one that the job used last, which has its modules loaded. */
export function lease(need: Need, log: Logger): Interpreter {
  idle = idle.filter(({ interpreter }) => interpreter.isAlive);
  const fitting = idle.filter(({ program, owner }) => program === need.program && owner === need.owner);
  const found = fitting.findLast(({ job }) => job === need.job) ?? fitting.at(-1);
  idle = idle.filter((one) => one !== found);
  const interpreter = found?.interpreter ?? new Interpreter(need.program, log);
  interpreter.isBusy = true;
  return interpreter;
}

export function release(interpreter: Interpreter, need: Need): void {
  interpreter.isBusy = false;
  idle.push({ ...need, interpreter });
  const alike = idle.filter(({ owner }) => owner === need.owner);
  for (const surplus of alike.slice(0, need.owner ? -1 : -MOST_IDLE)) surplus.interpreter.retire();
}
