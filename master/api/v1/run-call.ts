import { UserError } from "../../../shared/errors.ts";
import type { Call } from "../../../shared/functions/fleet.ts";
import { loadYaml } from "../../../shared/render/yaml/load.ts";
import { parseJson } from "../../../shared/values/json.ts";
import { isDict, toDict } from "../../../shared/values/value.ts";
import type { ApiContext } from "../context.ts";
import type { RunRequest } from "./shapes/runs.ts";

export const ORCHESTRATE = "state.orchestrate";

/** The call that a body asks for. Its pillar is read again, as `JSON.parse` loses `1.0` and large integers. */
export async function runCall(c: ApiContext, request: RunRequest): Promise<Call> {
  const { sls, saltenv, pillarenv, test, lock } = request;
  const exact = parseJson((await c.req.text()).trim());
  const given = isDict(exact) ? exact.get("pillar") : undefined;
  const pillar = typeof given === "string" ? loadYaml(given, { file: "pillar" }) : given;
  if (pillar !== undefined && !isDict(pillar)) throw new UserError("'pillar' must be a mapping, such as {version: 2}.");
  return { function: ORCHESTRATE, args: [sls], kwargs: toDict({ saltenv, pillarenv, pillar, test, lock }) };
}
