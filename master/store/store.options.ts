import { OptionGroup } from "../../shared/config/config.ts";
import { flag, number, optional, secret, text } from "../../shared/functions/args.ts";

export const storeOptions = new OptionGroup("Store and cluster", ["master"], {
  store: optional(
    secret(
      text("`sqlite`, the default, or `postgres://USER:PASSWORD@HOST/DATABASE`. Masters that share one are a cluster."),
    ),
  ),
  cluster_lease: optional(number("Seconds of silence after which the others take over a master's work."), 15),
  cluster_share_key: optional(flag("Give `store.key` to a new master that asks through the database."), true),
});
