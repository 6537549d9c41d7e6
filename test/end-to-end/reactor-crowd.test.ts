import { expect, onTestFinished, test } from "vitest";
import { toPlain } from "../../shared/values/value.ts";
import { startFleet } from "../support/fleet.ts";
import { endedReactions } from "../support/reactions.ts";
import { until } from "../support/scratch.ts";
import { ScriptedMinion } from "../support/scripted-minion.ts";

const COUNT = 200;
const LIMIT_MS = 400_000;

const files = {
  "salt/arrival.sls": `
{% if not salt.saltutil.runner('cache.grains', tgt=data.id)[data.id].get('known') %}
enrol:
  runner.state.orchestrate:
    - mods: enrol
    - pillar: {event: {{ data | json }}}
{% endif %}
`,
  "salt/enrol.sls": `
{% for step in ['first', 'second'] %}
{{ step }}:
  salt.function:
    - name: test.arg
    - tgt: {{ pillar.event.id }}
    - arg: [{{ step }}, {{ pillar.event.id }}]
{% endfor %}
`,
};

/** Answers every job, and keeps each result until the master has it, over as many links as that takes. */
async function serve(minion: ScriptedMinion, port: number, isOver: () => boolean): Promise<void> {
  const held = new Set<string>();
  const deliver = (jid: string) =>
    void minion.answer(jid, true).then(
      () => held.delete(jid),
      () => {},
    );
  minion.onJob = ({ jid }) => {
    held.add(jid);
    setImmediate(deliver, jid);
    return "started";
  };
  while (!isOver()) {
    try {
      await minion.join(port, { jobs: [...held] });
      for (const jid of held) deliver(jid);
      await minion.link.peer.closed;
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 500));
    }
  }
}

test(`${COUNT} minions that start together get a run each, although the master is killed twice`, {
  timeout: 2 * LIMIT_MS,
}, async () => {
  const masterOptions = {
    auto_accept: true,
    reconnect_grace: 3600,
    reactor_render_timeout: 0,
    reactor: [{ "salt/minion/*/start": ["salt://arrival.sls"] }],
  };
  const fleet = await startFleet({ files, masterOptions });
  let isOver = false;
  onTestFinished(() => {
    isOver = true;
  });
  const minions = Array.from({ length: COUNT }, (_, index) => new ScriptedMinion(`node${index}`));
  for (const minion of minions) void serve(minion, fleet.port, () => isOver);
  for (const reached of [1, COUNT / 2]) {
    await until(
      `jobs on ${reached} minions`,
      () => minions.filter(({ jobs }) => jobs.length).length >= reached,
      LIMIT_MS,
    );
    await fleet.kill("master");
    await fleet.start("master");
  }
  await until("both jobs on every minion", () => minions.every(({ jobs }) => jobs.length >= 2), LIMIT_MS);

  const statuses = (all) => all.map(({ status }) => status);
  const good = Array(COUNT).fill("succeeded");
  expect(statuses(await endedReactions(fleet, "*", COUNT, LIMIT_MS))).toEqual(good);
  expect(statuses(await fleet.json("master runs list -n 1000 --out=json"))).toEqual(good);
  for (const { identity, jobs } of minions) {
    expect(jobs.map(({ call }) => toPlain([...call.args]))).toEqual([
      ["first", identity.id],
      ["second", identity.id],
    ]);
  }
});
