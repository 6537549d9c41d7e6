import type { Config } from "../config/config.ts";
import { messageOf, UserError } from "../errors.ts";
import type { Bound } from "../functions/args.ts";
import type { Context, PillarRequest } from "../functions/context.ts";
import { merge, update } from "../values/merge.ts";
import { clone, type Dict } from "../values/value.ts";
import { pillarOptions } from "./pillar.options.ts";

/** Templates read `opts.pillarenv` and `opts.saltenv`. */
function withEnvironments(config: Config, { saltenv, pillarenv }: PillarRequest): Config {
  const given = Object.entries({ saltenv, pillarenv }).flatMap(([name, value]) =>
    value ? [[name, value] as const] : [],
  );
  if (given.every(([name, value]) => config.written.get(name) === value)) return config;
  return { ...config, written: new Map([...config.written, ...given]) };
}

/** What the steps of compiling one minion's pillar share. */
export class Compilation {
  readonly options: Bound<typeof pillarOptions.table>;
  readonly context: Context;
  /** What the minion is told. */
  readonly errors = new Set<string>();
  /** The pillar that templates and top files see meanwhile. Never the one in force: it may be another environment's. */
  visible: Dict;

  constructor(
    outer: Context,
    readonly request: PillarRequest,
  ) {
    this.options = pillarOptions.read(outer.config);
    this.visible = clone(request.override ?? new Map());
    const current = async (): Promise<Dict> => this.visible;
    const pillar = { current, compile: current, refresh: current };
    const config = withEnvironments(outer.config, request);
    this.context = { ...outer, config, pillar, holdsClaims: config.role === "master", memo: new Map() };
  }

  /** Lays a copy of `over` on `base`, which is used up. */
  lay(base: Dict, over: Dict): Dict {
    const { pillar_source_merging_strategy: strategy, pillar_merge_lists: mergeLists } = this.options;
    const isDeep = strategy === "smart" || strategy === "recurse";
    return isDeep ? update(base, clone(over), { mergeLists }) : merge(base, clone(over), { strategy });
  }

  /** A failure whose text can hold no secret. */
  report(message: string): void {
    this.context.log.error(`Pillar of ${this.context.config.id}: ${message}`);
    this.errors.add(message);
  }

  /** Runs a step. The cause of its failure may quote a secret, so the minion learns only `summary`. */
  async attempt<T>(summary: string, step: () => Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      const { config, log, job } = this.context;
      job.signal.throwIfAborted();
      const detail = error instanceof Error && !(error instanceof UserError) ? error.stack : messageOf(error);
      log.error(`Pillar of ${config.id}: ${summary} ${detail}`);
      const cause = this.options.pillar_safe_render_error
        ? `The ${config.role}'s log has the cause.`
        : messageOf(error);
      this.errors.add(`${summary} ${cause}`);
      return undefined;
    }
  }
}
