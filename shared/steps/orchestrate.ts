// An orchestration is a state run whose render is a step of the journal too, so that nothing is rendered twice.
import type { PillarRequest, PillarSource, WritingContext } from "../functions/context.ts";
import { journalOf } from "../functions/journal.ts";
import type { Compiled } from "../state/compile.ts";
import type { Observer } from "../state/hooks.ts";
import { withPillar } from "../state/pillar.ts";
import { runStates } from "../state/run.ts";
import { str } from "../values/repr.ts";
import { asList, type Dict, truthy, type Value } from "../values/value.ts";
import { outlineOf } from "./outline.ts";
import { stepSlot } from "./slots.ts";

export interface Orchestration {
  readonly saltenv?: string;
  readonly pillarenv?: string;
  readonly pillar?: Dict;
  readonly test?: boolean;
  readonly lock?: string;
}

const isDryRun = (context: WritingContext, { test }: Orchestration): boolean =>
  test ?? truthy(context.config.written.get("test"));

const pillarRequest = ({ saltenv, pillarenv, pillar }: Orchestration): PillarRequest => ({
  saltenv,
  pillarenv,
  override: pillar,
});

/** Templates read the environment, and `opts.test`. */
function withSettings(context: WritingContext, request: Orchestration): WritingContext {
  const written = new Map(context.config.written).set("test", isDryRun(context, request));
  return { ...context, saltenv: request.saltenv ?? context.saltenv, config: { ...context.config, written } };
}

/** The context that an orchestration's files are rendered in. */
export const renderingContext = (context: WritingContext, request: Orchestration): Promise<WritingContext> =>
  withPillar(withSettings(context, request), pillarRequest(request));

function observerOf(context: WritingContext): Observer {
  const journal = journalOf(context);
  return {
    linked: (graph) => context.journal?.tell({ kind: "outline", steps: outlineOf(graph, journal) }),
    started: ({ tag, id, function: name }) => journal.scope(tag).tell({ kind: "started", id, function: name }),
    retrying({ tag }, { attempt, deadline }) {
      const seconds = Math.max(0, Math.round((deadline - Date.now()) / 1000));
      journal
        .scope(tag)
        .tell({ kind: "line", text: `Attempt ${attempt} did not succeed. The next is in ${seconds} s.` });
    },
    ended: ({ tag, id, function: name }, result) =>
      journal.scope(tag).tell({
        kind: "ended",
        id,
        function: name,
        result: result.get("result") === null ? null : truthy(result.get("result")),
        changed: truthy(result.get("changes")),
        comment: asList(result.get("comment")).map(str).join("\n"),
      }),
  };
}

export interface Orchestrated {
  /** Salt's results by tag, or the errors that kept any state from running. */
  readonly results: Value;
  readonly failed: boolean;
}

type Compile = (context: WritingContext) => Compiled | Promise<Compiled>;

async function renderAndRun(context: WritingContext, request: Orchestration, compile: Compile): Promise<Orchestrated> {
  const { states, errors, pillar } = await journalOf(context).step(
    "render",
    async (inner) => {
      const rendering = await renderingContext({ ...context, journal: context.journal && inner }, request);
      const pillar = await rendering.pillar.current();
      const broken = asList(pillar.get("_errors")).map(str);
      return { ...(broken.length ? { states: [], errors: broken } : await compile(rendering)), pillar };
    },
    { idempotent: true, lasting: true, again: (rendered) => rendered.errors.length > 0 },
  );
  if (errors.length) return { results: errors, failed: true };
  const stored: PillarSource = { ...context.pillar, current: async () => pillar };
  const { results, retcode } = await runStates({ ...withSettings(context, request), pillar: stored }, states, {
    test: isDryRun(context, request),
    observer: observerOf(context),
    slots: { step: stepSlot },
  });
  return { results, failed: retcode !== 0 };
}

/** Compiles states, once in the life of a run, and runs them. A dry run does not queue for the lock. */
export function orchestrate(context: WritingContext, request: Orchestration, compile: Compile): Promise<Orchestrated> {
  const { journal } = context;
  if (!request.lock || !journal || isDryRun(context, request)) return renderAndRun(context, request, compile);
  return journal.locked(request.lock, (inner) => renderAndRun({ ...context, journal: inner }, request, compile));
}
