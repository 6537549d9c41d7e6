import { hasSecretAnswer } from "../../../../shared/functions/secrets.ts";
import { type Handler, notFound } from "../handler.ts";
import { findJobs, jobViews } from "../job-search.ts";
import { chooseParts, maskOfJob, partOf, resultView } from "../views/results.ts";

export const listJobs: Handler<"listJobs"> = async (request) => {
  const { items, next } = await findJobs(request, request.query);
  return { items: items.map(({ job }) => job), next };
};

export const getJob: Handler<"getJob"> = async (request) => {
  const { master, principal, id: jid, query } = request;
  const record = await principal.jobs.find(jid);
  const [job] = await jobViews(request, record ? [record] : []);
  if (!record || !job) throw notFound("job", jid);
  // A run's answer holds those of all its steps, which its own routes give, each with what is known of its secrets.
  if (job.isRun) return { job, results: [], total: 0 };
  const about = { jid, function: record.call.function, hasSecretAnswer: hasSecretAnswer(record.call) };
  const replies = new Map(record.replies.map((reply) => [reply.minion, reply]));
  const parts = record.minions.map((minion) => partOf({ ...about, minion }, replies.get(minion)));
  const { chosen, total } = await chooseParts(master, parts, query, await maskOfJob(master, jid));
  return { job, results: chosen.map(([part, own]) => resultView(part, own)), total };
};
