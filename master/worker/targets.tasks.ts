import { holdTrial } from "../../shared/targeting/trial.ts";
import { defineTask } from "./task.ts";

export const tryRegexes = defineTask({
  summary: "Try those regular expressions of a target that could hold the daemon up.",
  run: holdTrial,
});
