import type { ReactionDetail } from "../../../api/v1/shapes/jobs.ts";
import { OFTEN_MS, useResource } from "../data/resource.ts";
import { argumentsOf, TargetText } from "../jobs/facts.tsx";
import { Fold } from "../parts/data.tsx";
import { Card, Facts, Page } from "../parts/page.tsx";
import { Absent, Notice, usable } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { Ago, Took } from "../parts/time.tsx";
import { link } from "../shell/address.ts";
import { EventFold } from "./events.tsx";

function ActionFold({
  action: { id, kind, call, target, jid, isRun, status, comment },
}: {
  action: ReactionDetail["actions"][number];
}) {
  const head = (
    <>
      <strong class="clip">{id}</strong>
      <span class="chip">{kind}</span>
      <span class="last">
        <Status is={status} />
      </span>
    </>
  );
  const started = status !== "waiting" && (
    <a class="link" href={link([isRun ? "runs" : "jobs", jid])}>
      {jid}
    </a>
  );
  return (
    <Fold head={head} open>
      <pre>{`${call.function} ${argumentsOf(call)}`}</pre>
      {comment && <pre class="muted">{comment}</pre>}
      <Facts of={{ Target: target && <TargetText target={target} />, [isRun ? "Run" : "Job"]: started }} />
    </Fold>
  );
}

export function ReactionPage({ id }: { id: string }) {
  const resource = useResource("getReaction", { id }, { every: ({ reaction }) => !reaction.ended && OFTEN_MS });
  const detail = usable(resource);
  if (!detail) return <Absent title={`Reaction ${id}`} under="reactions" failure={resource.failure} />;

  const { reaction, event, errors, warnings, actions } = detail;
  const facts = {
    Reaction: <code>{id}</code>,
    File: <code>{reaction.source}</code>,
    From: reaction.sender,
    Started: <Ago time={reaction.started} />,
    Took: reaction.ended && <Took {...reaction} />,
  };
  return (
    <Page
      title={reaction.tag}
      under="reactions"
      status={<Status is={reaction.status} look="pill" />}
      about={<Facts of={facts} />}
    >
      {errors.length > 0 && (
        <Notice>
          <pre>{errors.join("\n\n")}</pre>
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice tone="warn">
          <pre>{warnings.join("\n")}</pre>
        </Notice>
      )}
      <Card title="Actions">
        <div>
          {actions.map((action) => (
            <ActionFold key={action.jid} action={action} />
          ))}
          {!actions.length && <p class="padded muted">It started nothing.</p>}
        </div>
      </Card>
      <Card title="Event">
        <EventFold event={event} open />
      </Card>
    </Page>
  );
}
