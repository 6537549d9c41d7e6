import { OptionGroup } from "../../shared/config/config.ts";
import { flag, number, optional } from "../../shared/functions/args.ts";

export const uploadOptions = new OptionGroup("Files from minions", ["master"], {
  file_recv: optional(flag("Take the files that minions send with `cp.push`."), false),
  file_recv_max_size: optional(number("The largest such file, in MiB."), 100),
});
