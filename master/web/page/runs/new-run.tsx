import { useEffect, useRef, useState } from "preact/hooks";
import type { Plan } from "../../../api/v1/shapes/plan.ts";
import { useAction } from "../data/action.ts";
import { call, may } from "../data/client.ts";
import { useResource } from "../data/resource.ts";
import { Field, submitted } from "../parts/field.tsx";
import { listed } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Page } from "../parts/page.tsx";
import { Blank, Refusal } from "../parts/states.tsx";
import { go, link, type Query, replace, varied } from "../shell/address.ts";
import { PlanCard } from "./plan.tsx";

/** With the same key, a start that is tried again after a lost answer starts nothing twice. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

const Suggestions = ({ id, of = [] }: { id: string; of?: readonly string[] }) => (
  <datalist id={id}>
    {[...new Set(of)].map((value) => (
      <option key={value} value={value} />
    ))}
  </datalist>
);

function Fields({ query }: { query: Query }) {
  const known = useResource("listOrchestrations", { query: { saltenv: query.saltenv } }).data;
  const names = known?.items.map(({ sls }) => sls);

  // The pillar may hold secrets, so it alone stays out of the address.
  const linked = (name: string) => ({
    name,
    defaultValue: query[name],
    autocomplete: "off",
    spellcheck: false,
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) =>
      replace(varied({ [name]: currentTarget.value })),
  });
  return (
    <>
      <Field
        label="Orchestration"
        hint={names && (names.length ? `The tree has ${listed(names)}.` : "The tree has none.")}
      >
        {(field) => <input {...field} {...linked("sls")} list="orchestrations" required />}
      </Field>
      <Field label="Pillar" hint="YAML or JSON. It is not shown again.">
        {(field) => (
          <textarea {...field} name="pillar" rows={5} spellcheck={false} autocomplete="off" placeholder="name: value" />
        )}
      </Field>
      <div class="pair">
        <Field label="Environment">
          {(field) => <input {...field} {...linked("saltenv")} list="saltenvs" placeholder="base" />}
        </Field>
        <Field label="Lock">{(field) => <input {...field} {...linked("lock")} placeholder="None" />}</Field>
      </div>
      <label class="check">
        <input type="checkbox" name="test" />
        Dry run: change nothing
      </label>
      <Suggestions id="orchestrations" of={names} />
      <Suggestions id="saltenvs" of={known?.saltenvs} />
    </>
  );
}

export function NewRunPage({ query }: { query: Query }) {
  const [plan, setPlan] = useState<Plan | "asked">();
  const action = useAction();
  const edition = useRef(newKey());
  const outcome = useRef<HTMLDivElement>(null);

  // In a narrow window the outcome is below the form, where a press would seem to have done nothing.
  useEffect(() => {
    const pane = outcome.current;
    if ((plan || action.failure) && pane && pane.getBoundingClientRect().top > innerHeight / 2) pane.scrollIntoView();
  }, [plan, action.failure]);

  function edited(): void {
    edition.current = newKey();
    setPlan(undefined);
  }

  async function submit(field: (name: string) => string): Promise<void> {
    const optional = (name: string): string | undefined => (field(name).trim() ? field(name) : undefined);
    const request = { sls: field("sls").trim(), saltenv: optional("saltenv"), pillar: optional("pillar") };
    const idempotencyKey = edition.current;
    if (field("verb") === "start") {
      const body = { ...request, lock: optional("lock"), test: field("test") ? true : undefined, idempotencyKey };
      return go(link(["runs", (await call("startRun", { body })).run.id]));
    }
    setPlan("asked");
    const made = await call("plan", { body: request }).finally(() => setPlan(undefined));
    if (edition.current === idempotencyKey) setPlan(made);
  }

  return (
    <Page title="New run" under="runs">
      <div class="new-run">
        <form
          class="card padded stack"
          onInput={edited}
          onSubmit={(event) => {
            const field = submitted(event);
            action.run(() => submit(field));
          }}
        >
          <Fields query={query} />
          <div class="buttons">
            {may("planRuns") && (
              <button type="submit" name="verb" value="plan" class="button" aria-disabled={action.busy}>
                Plan
              </button>
            )}
            {may("startRuns") && (
              <button type="submit" name="verb" value="start" class="button primary" aria-disabled={action.busy}>
                <Icon name="play" />
                Start
              </button>
            )}
          </div>
        </form>
        <div ref={outcome} class="stack" aria-live="polite">
          <Refusal failure={action.failure} />
          {typeof plan === "object" ? (
            <PlanCard plan={plan} />
          ) : (
            <div class="card">
              <Blank icon={plan ? "running" : "would"} title={plan ? "Asking the minions" : "See what would change"}>
                Plan asks each minion for a dry run, and shows the diffs before you start.
              </Blank>
            </div>
          )}
        </div>
      </div>
    </Page>
  );
}
