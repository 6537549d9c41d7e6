import { OptionGroup } from "../shared/config/config.ts";
import { optional, text } from "../shared/functions/args.ts";

export const binaryOptions = new OptionGroup("The minion's executable", ["master"], {
  minion_binary: optional(
    text("The single-file minion that the master hands out. By default the one installed with it."),
  ),
});
