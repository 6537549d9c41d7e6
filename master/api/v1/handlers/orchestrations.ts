import { bind } from "../../../../shared/functions/bind.ts";
import { orchestrate } from "../../../../shared/steps/orchestrations.ts";
import { NotAllowed, RunsNotAllowed } from "../../../access/access.ts";
import type * as tasks from "../../../check/check.tasks.ts";
import { type Handler, notFound } from "../handler.ts";
import { ORCHESTRATE, runCall } from "../run-call.ts";
import { Mask } from "../views/mask.ts";
import { planView } from "../views/plan.ts";

export const listOrchestrations: Handler<"listOrchestrations"> = async ({ master, principal, query: { saltenv } }) => {
  if (principal.limited) throw new RunsNotAllowed();
  if (!principal.may("runner", ORCHESTRATE)) throw new NotAllowed(`This needs the runner ${ORCHESTRATE}.`);
  const saltenvs = await master.files.environments();
  if (saltenv !== undefined && !saltenvs.includes(saltenv)) throw notFound("environment", saltenv);
  const wanted = saltenv === undefined ? saltenvs : [saltenv];
  return { items: await master.workers.run<typeof tasks.orchestrations>("check.orchestrations", wanted), saltenvs };
};

export const plan: Handler<"plan"> = async ({ c, master, principal, body }) => {
  const call = await runCall(c, { ...body, test: true });
  await principal.permit("runner", call);
  const request = bind(call.function, orchestrate, call.args, call.kwargs);
  const options = { user: principal.name, signal: c.req.raw.signal };
  const planned = await master.workers.run<typeof tasks.plan>("check.plan", request, options);
  return planView(master, planned, new Mask().knowing(request.pillar));
};
