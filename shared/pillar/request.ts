import type { Config } from "../config/config.ts";
import type { PillarRequest } from "../functions/context.ts";
import { str } from "../values/repr.ts";
import { pillarOptions } from "./pillar.options.ts";

/** A request with the environments that it leaves open taken from a program's options. */
export function completeRequest(config: Config, request: PillarRequest = {}): PillarRequest {
  const options = pillarOptions.read(config);
  const configured = config.written.get("saltenv") ?? config.written.get("environment") ?? null;
  const saltenv = request.saltenv ?? (configured === null ? undefined : str(configured));
  const pillarenv = request.pillarenv || (options.pillarenv_from_saltenv && saltenv) || options.pillarenv;
  return { ...request, saltenv, pillarenv };
}
