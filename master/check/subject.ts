// What is checked: the states of an SLS file or an orchestration, rendered and not run.
import type { Bound } from "../../shared/functions/args.ts";
import { bind, type Signature } from "../../shared/functions/bind.ts";
import type { PillarSource, WritingContext } from "../../shared/functions/context.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import type { Catalogue } from "../../shared/functions/registry.ts";
import { compileHigh, renderRequest } from "../../shared/state/compile.ts";
import { Graph, type Node } from "../../shared/state/graph.ts";
import { addDeclarations, emptyHigh, type High } from "../../shared/state/high.ts";
import { lower } from "../../shared/state/lower.ts";
import { linkReferences } from "../../shared/state/references.ts";
import { stateOptions } from "../../shared/state/state.options.ts";
import { type Orchestration, renderingContext } from "../../shared/steps/orchestrate.ts";
import {
  exclusions,
  orchestrate,
  orchestrateHigh,
  orchestrateSingle,
  orchestrations,
  singleHigh,
} from "../../shared/steps/orchestrations.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, type Dict, type Value } from "../../shared/values/value.ts";
import { runOrder } from "./order.ts";

export interface CheckContext extends WritingContext {
  readonly runners: Catalogue<Signature>;
  readonly wheels: Catalogue<Signature>;
}

export interface Subject {
  /** With the subject's pillar and environment, and the option `test`. */
  readonly context: CheckContext;
  readonly request: Orchestration;
  /** The pillar without the request's data, which a nested orchestration starts from. */
  readonly outerPillar: PillarSource;
  /** It holds all that could be read, even when there are errors. */
  readonly graph: Graph;
  /** The states, in the order of a run. */
  readonly order: readonly Node[];
  /** Each state of a cycle waits for the next, and the last for the first. */
  readonly cycles: readonly (readonly Node[])[];
  /** What would keep a run from starting. */
  readonly errors: readonly string[];
}

const { mods, saltenv, pillar, pillarenv, exclude } = orchestrate.args;

export const SLS_REQUEST = { mods, saltenv, pillar, pillarenv, exclude };
export type SlsRequest = Pick<Bound<typeof SLS_REQUEST>, "mods"> & Partial<Bound<typeof SLS_REQUEST>>;

async function subjectOf(
  outer: CheckContext,
  request: Orchestration & { readonly exclude?: Value },
  read: (context: WritingContext) => High | Promise<High>,
): Promise<Subject> {
  const context = { ...outer, ...(await renderingContext(outer, { ...request, test: true })) };
  const broken = asList((await context.pillar.current()).get("_errors")).map((error) => `Pillar: ${str(error)}`);
  const high = await read(context);
  const { states, errors } = compileHigh(context.config, high, exclusions(request.exclude));
  const graph = new Graph(errors.length ? lower(high) : states, stateOptions.read(context.config).disabled_requisites);
  await linkReferences(graph, context);
  return { context, request, outerPillar: outer.pillar, graph, ...runOrder(graph), errors: [...broken, ...errors] };
}

export const renderSubject = (context: CheckContext, request: SlsRequest): Promise<Subject> =>
  subjectOf(context, request, (rendering) => renderRequest(rendering, { sls: request.mods }));

function dataSubject(context: CheckContext, request: Orchestration, data: Dict): Promise<Subject> {
  const high = emptyHigh();
  addDeclarations(high, data, {});
  return subjectOf(context, request, () => high);
}

/** The subject of a call to one of the runners that start an orchestration. */
export function nestedSubject(context: CheckContext, { function: name, args, kwargs }: Call): Promise<Subject> {
  if (orchestrations.get(name) === orchestrateSingle) {
    const request = bind(name, orchestrateSingle, args, kwargs);
    return dataSubject(context, request, singleHigh(request));
  }
  if (orchestrations.get(name) === orchestrateHigh) {
    const request = bind(name, orchestrateHigh, args, kwargs);
    return dataSubject(context, request, request.data);
  }
  return renderSubject(context, bind(name, orchestrate, args, kwargs));
}
