import { UserError } from "../../../../shared/errors.ts";
import type { Page } from "../../../runs/runs.ts";
import { type Asker, answerWith, type Handler, notFound, page } from "../handler.ts";
import { runCall } from "../run-call.ts";
import { startOnce } from "../run-keys.ts";
import type { Run } from "../shapes/runs.ts";
import { RunDrawing, runSummary } from "../views/run.ts";
import { stepDetail } from "../views/step-results.ts";

/** A cursor beyond all news. The store counts a run's commits in 32 bits. */
const END = 2 ** 31 - 1;

const missing = answerWith(404, "There is no run");
const inWrongState = answerWith(409, "Run ");

const newsOf = ({ principal }: Asker, id: string, after = 0): Promise<Page> =>
  principal.runs.page(id, Math.min(after, END)).catch(missing);

const summaryOf = async (asker: Asker, id: string): Promise<Run> => runSummary((await newsOf(asker, id, END)).run);

const drawingOf = async (asker: Asker, id: string): Promise<RunDrawing> =>
  RunDrawing.of(asker.master, await newsOf(asker, id));

export const listRuns: Handler<"listRuns"> = async ({ master, principal, query: { limit, cursor, status } }) => {
  // The principal lists only from the newest, with older live runs too. The store says how far back that list is whole.
  const reach = (wanted: number): Promise<{ id: string }[]> =>
    master.store.read((db) => db.selectFrom("runs").select("id").orderBy("id", "desc").limit(wanted).execute());
  for (let wanted = limit + 1; ; wanted *= 8) {
    const ids = await reach(wanted);
    const oldest = ids.length < wanted ? "" : (ids.at(-1)?.id ?? "");
    const found = (await principal.runs.list(2 * wanted)).filter(
      (run) => run.id >= oldest && (cursor === undefined || run.id < cursor) && run.status === (status ?? run.status),
    );
    if (found.length > limit || !oldest) return page(found.reverse().map(runSummary), limit, ({ id }) => id);
  }
};

export const startRun: Handler<"startRun"> = async (request) => {
  const { c, master, principal, body } = request;
  const { idempotencyKey: written, ...asked } = body;
  const key = c.req.header("Idempotency-Key") ?? written;
  if (key === "") throw new UserError("The header Idempotency-Key is empty.");
  if (key !== (written ?? key)) throw new UserError("Idempotency-Key and 'idempotencyKey' differ. Give one.");
  const call = await runCall(c, asked);
  const { id, repeated } =
    key === undefined
      ? { id: await principal.runs.start(call), repeated: false }
      : await startOnce(master, [principal.eauth, principal.name, key], asked, (id) => principal.runs.start(call, id));
  return { run: await summaryOf(request, id), repeated };
};

export const getRun: Handler<"getRun"> = async (request) => (await drawingOf(request, request.id)).view();

export const getStep: Handler<"getStep"> = async (request) => {
  const { id, query } = request;
  const drawing = await drawingOf(request, id);
  const tile = drawing.board.tiles.get(query.key);
  if (!tile) throw notFound("step", query.key);
  return stepDetail(request, id, drawing, tile, query);
};

export const followRun: Handler<"followRun"> = async (request) => {
  const { master, principal, id, query } = request;
  const first = await newsOf(request, id);
  const drawing = await RunDrawing.of(master, first);
  // News that came between the two reads only makes the first message hold more than it must.
  const unseen = query.after ? (await newsOf(request, id, query.after)).items.length : first.items.length;
  let since = Math.max(0, first.items.length - unseen);
  return async function* (signal) {
    let isFirst = true;
    for await (const news of principal.runs.follow(id, first.cursor, signal)) {
      drawing.take(news);
      if (!isFirst && !news.items.length && !drawing.hasEnded) continue;
      const removed = [...drawing.board.removed].flatMap(([key, at]) => (at > since ? key : []));
      yield { id: news.cursor, data: { ...(await drawing.view(since)), removed }, last: drawing.hasEnded };
      [since, isFirst] = [drawing.board.count, false];
    }
  };
};

export const cancelRun: Handler<"cancelRun"> = async (request) => {
  const { principal, id, body } = request;
  await principal.runs
    .cancel(id, body.force ? "by force" : "gently")
    .catch(missing)
    .catch(inWrongState);
  return summaryOf(request, id);
};

export const resumeRun: Handler<"resumeRun"> = async (request) => {
  await request.principal.runs.resume(request.id).catch(missing).catch(inWrongState);
  return summaryOf(request, request.id);
};
