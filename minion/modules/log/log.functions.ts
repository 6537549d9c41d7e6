import { anyValue } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import type { Logger } from "../../../shared/host/log.ts";
import { str } from "../../../shared/values/repr.ts";

const at = (level: keyof Logger): FunctionDefinition =>
  defineFunction({
    summary: `Write a message to the log at the level ${level}.`,
    effect: "reads",
    args: { message: anyValue("What to write.") },
    run({ message }, { log }) {
      log[level](str(message));
      return true;
    },
  });

export const debug = at("debug");
export const info = at("info");
export const warning = at("warning");
export const error = at("error");
export const critical = at("critical");
export const exception = at("error");
