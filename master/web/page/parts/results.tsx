// What minions made of a job: their states, diffs and errors, with failures first.
import type { MinionResult, StateResult } from "../../../api/v1/shapes/common.ts";
import { link } from "../shell/address.ts";
import { Diff, Fold, Some, Tree } from "./data.tsx";
import { Search } from "./filters.tsx";
import { duration, number } from "./format.ts";
import { Status } from "./status.tsx";

type Effects = Partial<Pick<StateResult, "comment" | "diff" | "changes" | "warnings">>;

export function Effects({ of: { comment, diff, changes, warnings } }: { of: Effects }) {
  return (
    <>
      {comment && <pre>{comment}</pre>}
      {warnings?.map((warning) => (
        <pre key={warning} class="warn toned">
          Warning: {warning}
        </pre>
      ))}
      {diff && <Diff text={diff} />}
      {changes !== undefined && (
        <div>
          <Tree value={changes} />
        </div>
      )}
    </>
  );
}

const WEIGHTS: readonly StateResult["status"][] = ["failed", "changed", "would change", "unchanged"];

function States({ states }: { states: readonly StateResult[] }) {
  const sorted = WEIGHTS.flatMap((weight) => states.filter(({ status }) => status === weight));
  return (
    <div class="states">
      <Some of={sorted}>
        {(some) =>
          some.map((state) => (
            <Fold
              key={`${state.id} ${state.function} ${state.name}`}
              open={state.status === "failed" || !!state.diff}
              head={
                <>
                  <strong class="clip">{state.id}</strong>
                  <code class="muted wide-only">{state.function}</code>
                  <span class="last muted figure">
                    {state.duration !== undefined && <span class="wide-only">{duration(state.duration)}</span>}
                  </span>
                  <Status is={state.status} />
                </>
              }
            >
              {state.name !== state.id && <code class="muted">{state.name}</code>}
              <Effects of={state} />
            </Fold>
          ))
        }
      </Some>
    </div>
  );
}

function gist({ states, value }: MinionResult): string {
  if (!states) return value === undefined || typeof value === "object" ? "" : String(value).slice(0, 200);
  const counts = WEIGHTS.map((weight) => [states.filter(({ status }) => status === weight).length, weight] as const);
  return counts.flatMap(([count, weight]) => (count ? `${number(count)} ${weight}` : [])).join(", ");
}

export type Result = MinionResult & { readonly phase?: string };

function ResultFold({ result, open, inJob }: { result: Result; open: boolean; inJob?: boolean }) {
  const { minion, phase, status, cause, states, value, jid } = result;
  const head = (
    <>
      <strong class="clip name">{minion}</strong>
      {phase && <span class="chip">{phase}</span>}
      <span class="muted clip gist wide-only">{gist(result)}</span>
      <span class="last">
        <Status is={status} />
      </span>
    </>
  );
  return (
    <Fold head={head} open={open}>
      {cause && !states?.some((state) => state.status === "failed") && <pre class="bad toned">{cause}</pre>}
      {!!states?.length && <States states={states} />}
      {value !== undefined && (
        <div>
          <Tree value={value} />
        </div>
      )}
      <p class="facts">
        <a class="link" href={link(["fleet", minion])}>
          Minion {minion}
        </a>
        {!inJob && (
          <a class="link" href={link(["jobs", jid])}>
            Job {jid}
          </a>
        )}
      </p>
    </Fold>
  );
}

interface Props {
  readonly results: readonly Result[];
  readonly total: number;
  readonly inJob?: boolean;
}

/** A rollout's dry runs that went well say the least. */
const isPreamble = ({ phase, cause }: Result): number => Number(phase === "dry run" && !cause);

export function Results({ results: given, total, inJob }: Props) {
  const results = given.toSorted((a, b) => isPreamble(a) - isPreamble(b));
  const telling =
    results.find(({ cause }) => cause) ??
    results.find(({ states, phase }) => phase !== "dry run" && states?.some(({ diff }) => diff));
  return (
    <div>
      {results.map((result) => (
        <ResultFold
          key={`${result.jid} ${result.minion}`}
          result={result}
          open={result === telling || total === 1}
          inJob={inJob}
        />
      ))}
      {!total && <p class="padded muted">There is no answer to show.</p>}
      {total > results.length && (
        <p class="more muted">
          These are the first {number(results.length)} of {number(total)}. Filter by minion for the others.
        </p>
      )}
    </div>
  );
}

export const MinionFilter = () => (
  <Search name="minion" label="Filter by minion" hint="A minion, or a glob such as web*" />
);
