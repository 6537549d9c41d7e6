import { OptionGroup } from "../../shared/config/config.ts";
import { anyValue, integer, number, optional } from "../../shared/functions/args.ts";

export const reactorOptions = new OptionGroup("Reactor", ["master"], {
  reactor: optional(anyValue("A list of `TAG GLOB: [FILE, ...]`, or the path of a YAML file that holds one.")),
  reactor_renders: optional(integer("How many reactions may render at once."), 4),
  reactor_render_timeout: optional(
    number("Seconds after which a reaction that is still rendering fails; 0 for no limit."),
    120,
  ),
  reactor_loop_limit: optional(
    integer("How often the reactions that follow from one event may set themselves off again; 0 for no limit."),
    50,
  ),
  reactor_rate_limit: optional(
    integer("How often in ten minutes one minion's own events may make one file act; 0 for no limit."),
    1000,
  ),
});
