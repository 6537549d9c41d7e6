import { OptionGroup } from "../../shared/config/config.ts";
import { kind, optional, words } from "../../shared/functions/args.ts";
import type { Value } from "../../shared/values/value.ts";

/** It is checked as the API starts, where a fault in it stops nothing else. */
const block = kind<Value>("a mapping", (value) => value);

export const apiOptions = new OptionGroup("The HTTP API", ["master"], {
  rest_cherrypy: optional(block("Serve the API and the dashboard, with [these settings](../api.md#settings).")),
  netapi_enable_clients: optional(
    words("The clients that Salt's routes take, such as `local` and `runner`. By default none, as in Salt."),
    [],
  ),
});
