import { OptionGroup } from "../config/config.ts";
import { number, optional, text } from "../functions/args.ts";

export const pythonOptions = new OptionGroup("Python modules", ["master", "minion"], {
  python_interpreter: optional(text("The Python, 3.6 or later, that runs a tree's Python files."), "python3"),
  python_timeout: optional(number("Seconds after which a Python function, state or runner is ended. 0 is never."), 0),
  python_load_timeout: optional(
    number("The same for loading a module, rendering a file, and a grains, pillar or beacon function."),
    120,
  ),
});
