// A run as the routes give it.
import { maskCall } from "../../../../shared/functions/secrets.ts";
import { orchestrations } from "../../../../shared/steps/orchestrations.ts";
import { str } from "../../../../shared/values/repr.ts";
import { isDict, isList, type Value } from "../../../../shared/values/value.ts";
import { RunRecords, type RunSummary } from "../../../runs/records.ts";
import type { Page } from "../../../runs/runs.ts";
import type { Master } from "../../../services.ts";
import type { Call } from "../shapes/common.ts";
import type { Line, RolloutNode, Run, RunView, Step } from "../shapes/runs.ts";
import { Board, type Tile } from "./board.ts";
import { Mask } from "./mask.ts";
import { maskFor } from "./results.ts";

export const runSummary = ({ id, title, user, status, cancel, started, ended }: RunSummary): Run => ({
  ...{ id, title, user, status },
  ...{ cancel, started, ended },
});

/** An outcome is a message, or under the master's id either results or a list of errors. */
function errorsIn(value: Value | undefined): string[] {
  if (!isDict(value)) return value ? [str(value)] : [];
  const data = value.get("data");
  return [...(isDict(data) ? data : value).values()].flatMap((own) => (isList(own) ? own.map(str) : []));
}

/** How a step's comment names a minion whose words it quotes. */
const QUOTED = /(\S+?):? (?:\(job \d|job \d|\w+ \(job \d)/g;

function nodeView({ status, phases, minion, cause }: RolloutNode, isOver: boolean, mask: Mask): RolloutNode {
  const waiting = isOver ? "untouched" : phases.some(({ ended }) => !ended) ? "running" : "waiting";
  return { minion, status: status === "waiting" ? waiting : status, phases, cause: mask.maybe(cause) };
}

const linesView = (lines: readonly Line[], mask: Mask): Line[] =>
  lines.map(({ time, text }) => ({ time, text: mask.text(text) }));

export class RunDrawing {
  readonly board = new Board();

  private constructor(
    private readonly master: Master,
    private readonly call: Call,
    /** It knows the secrets of the run's own pillar data. */
    readonly mask: Mask,
    private latest: Page,
  ) {
    this.board.take(latest.items);
  }

  /** `first` is the run's news from its start, as the principal gave it. */
  static async of(master: Master, first: Page): Promise<RunDrawing> {
    const { call } = await new RunRecords(master.store).get(first.run.id);
    const mask = new Mask().knowing(call.kwargs, [...call.args]);
    return new RunDrawing(master, mask.call(maskCall(call, orchestrations.get(call.function))), mask, first);
  }

  take(page: Page): void {
    this.board.take(page.items);
    this.latest = page;
  }

  get hasEnded(): boolean {
    return this.latest.run.status !== "running";
  }

  async step({ step, rollout }: Tile): Promise<Step> {
    const nodes = rollout && [...rollout.nodes.values()];
    const quoted = step.comment.includes("job ") ? [...step.comment.matchAll(QUOTED)].map(([, id = ""]) => id) : [];
    // A node's line tells of its failure before its standing does.
    const failed = nodes?.filter(({ cause, phases }) => cause || phases.some((phase) => phase.failed)) ?? [];
    const mask = await maskFor(this.master, [...quoted, ...failed.map(({ minion }) => minion)], this.mask);
    const isOver = this.hasEnded || step.ended !== undefined;
    const cutOff = this.hasEnded && step.ended === undefined;
    return {
      ...step,
      // `failhard` leaves steps untold, and a forced cancel may cut one off.
      ...(cutOff && (step.started ? { status: "failed", ended: this.latest.run.ended } : { status: "blocked" })),
      id: mask.text(step.id),
      comment: mask.text(step.comment),
      lines: linesView(step.lines, mask),
      nodes: nodes?.map((node) => nodeView(node, isOver, mask)),
    };
  }

  /** With the steps that have changed since so many items had come. */
  async view(since = 0): Promise<RunView> {
    const { run, outcome, cursor } = this.latest;
    // The end of a run, and a resume, change how the steps that did not end are shown.
    const isStale = ({ changed, step }: Tile): boolean =>
      changed > since || (step.ended === undefined && (this.hasEnded || this.board.resumed > since));
    const tiles = [...this.board.tiles.values()].filter(isStale).sort((a, b) => a.step.order - b.step.order);
    return {
      run: runSummary(run),
      call: this.call,
      steps: await Promise.all(tiles.map((tile) => this.step(tile))),
      lines: linesView(this.board.lines, this.mask),
      errors: errorsIn(outcome?.value).map((error) => this.mask.text(error)),
      cursor,
    };
  }
}
