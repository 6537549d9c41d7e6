import { OptionGroup } from "../../shared/config/config.ts";
import { dict, optional, words } from "../../shared/functions/args.ts";

export const apiOptions = new OptionGroup("The HTTP API", ["master"], {
  rest_cherrypy: optional(dict("Serve the API and the dashboard, with [these settings](../api.md#settings).")),
  netapi_enable_clients: optional(
    words("The clients that Salt's routes take, such as `local` and `runner`. By default none, as in Salt."),
    [],
  ),
});
