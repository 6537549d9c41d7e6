// /minions, /jobs and /keys. Each stands for a lowstate, and needs its client and its permission.
import { str } from "../../../shared/values/repr.ts";
import { type Dict, isDict, toDict, toValue, type Value } from "../../../shared/values/value.ts";
import type { Side } from "../../access/access.ts";
import { principalOf } from "../auth.ts";
import type { ApiContext } from "../context.ts";
import { HttpError } from "../errors.ts";
import { argumentsIn, clientNamed, readLowstates, runLowstates, senderOf } from "./lowstate.ts";
import { answer } from "./media.ts";
import { tarOf } from "./tar.ts";

const field = (value: Value | undefined, name: string): Value => (isDict(value) ? (value.get(name) ?? null) : null);

async function call(c: ApiContext, side: Side, name: string, kwargs: Dict = new Map()): Promise<Value> {
  clientNamed(c, side);
  return (await c.var.principal.call(side, { function: name, args: [], kwargs })).value;
}

export async function showMinions(c: ApiContext): Promise<Response> {
  const [{ limited, minions }, id] = [await principalOf(c), c.req.param("id")];
  const own = limited && !id && { tgt: (await minions.list()).map((one) => one.id), tgt_type: "list" };
  const low = toDict({ client: "local", tgt: id ?? "*", ...own, fun: "grains.items" });
  return answer(c, { return: await runLowstates(c, [low]) });
}

export async function startJobs(c: ApiContext): Promise<Response> {
  await principalOf(c);
  const lowstates = (await readLowstates(c)).map((low) => low.set("client", "local_async"));
  const started = await runLowstates(c, lowstates);
  const jids = started.map((job) => field(toValue(job), "jid")).filter(Boolean);
  const jobs = jids.map((jid) => ({ href: `${c.var.settings.root_prefix}/jobs/${jid}` }));
  return answer(c, { return: started, _links: { jobs } }, 202);
}

export async function listJobs(c: ApiContext): Promise<Response> {
  await principalOf(c);
  return answer(c, { return: [await call(c, "runner", "jobs.list_jobs")] });
}

export async function showJob(c: ApiContext): Promise<Response> {
  await principalOf(c);
  const low = toDict({ client: "runner", fun: "jobs.list_job", jid: c.req.param("id") });
  const [job] = await runLowstates(c, [low]);
  const results = field(toValue(job), "Result");
  const returns = isDict(results) ? [...results].map(([id, result]) => [id, field(result, "return")] as const) : [];
  return answer(c, { info: [job], return: [new Map(returns)] });
}

export async function showKeys(c: ApiContext): Promise<Response> {
  await principalOf(c);
  const match = c.req.param("id");
  const found = match ? call(c, "wheel", "key.finger", toDict({ match })) : call(c, "wheel", "key.list_all");
  return answer(c, { return: await found });
}

export async function makeKey(c: ApiContext): Promise<Response> {
  const [low = new Map()] = await readLowstates(c);
  await senderOf(c, low);
  const kwargs: Dict = new Map([...argumentsIn(c, low)].map(([name, value]) => [name === "mid" ? "id_" : name, value]));
  const pair = await call(c, "wheel", "key.gen_accept", kwargs);
  const id = str(kwargs.get("id_") ?? "");
  if (!field(pair, "priv")) throw new HttpError(409, `${id} has a key already. To replace it, give force=True.`);
  return c.body(tarOf({ "minion.pub": str(field(pair, "pub")), "minion.pem": str(field(pair, "priv")) }), 200, {
    "Content-Type": "application/x-tar",
    "Content-Disposition": `attachment; filename="saltkeys-${id.replace(/[^\w.@-]/g, "_")}.tar"`,
  });
}
