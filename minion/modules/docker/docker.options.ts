import { OptionGroup } from "../../../shared/config/config.ts";
import { dict, optional, secret, text } from "../../../shared/functions/args.ts";

export const dockerOptions = new OptionGroup("Docker", ["minion"], {
  "docker.url": optional(
    text("The engine, as unix://PATH or tcp://HOST:PORT. Default: DOCKER_HOST, or /var/run/docker.sock."),
  ),
  "docker.version": optional(text("The version of the API to ask for. Default: the engine's own.")),
  "docker-registries": optional(
    secret(dict("Each registry's `username` and `password`. Default: those in ~/.docker/config.json.")),
  ),
});
