// The work of the race: one tree, and the commands that are timed on it.
type Results = Record<string, { result: unknown }>;

export const MINIONS = ["web1", "web2", "web3", "db1", "db2"];

export interface Row {
  readonly command: string;
  /** Whether the command's JSON shows that all the work was done. */
  isRight(out: never): boolean;
}

const steps = (count: number, name: string, args: string): string => `{% for i in range(${count}) %}
step{{ i }}:
  salt.function:
    - name: ${name}
    - tgt: '*'
    - arg: [${args}]
{% endfor %}`;

/** `scale` multiplies the states and the steps. */
export function tree(scale: number): Record<string, string> {
  return {
    "pillar/top.sls": "base:\n  '*': [app]\n",
    "pillar/app.sls": "app:\n{% for i in range(50) %}  key{{ i }}: value{{ i }}\n{% endfor %}",
    "salt/top.sls": "base:\n  '*': [files]\n",
    "salt/app.conf.j2": "# {{ n }}\n{% for k, v in pillar['app'] | dictsort %}{{ k }} = {{ v | upper }}\n{% endfor %}",
    "salt/files.sls": `{% for i in range(${500 * scale}) %}
@ROOT@/out/{{ grains.id }}/{{ i }}.conf:
  file.managed:
    - source: salt://app.conf.j2
    - template: jinja
    - makedirs: True
    - mode: '0640'
    - context: {n: {{ i }}}
{% endfor %}`,
    "salt/graph.sls": `{% for i in range(${2000 * scale}) %}
step{{ i }}:
  test.succeed_without_changes:
    - require: [{test: step{{ (i - 1) // 2 }}}]
{% endfor %}
step-1: test.nop
`,
    "salt/rollout.sls": steps(50 * scale, "test.echo", "hello{{ i }}"),
    "salt/writes.sls": steps(50 * scale, "file.write", "@ROOT@/out/step, number {{ i }}"),
  };
}

const succeeded = (results: Results): number => Object.values(results).filter((one) => one.result === true).length;

export function rows(scale: number): Record<string, Row> {
  const allSteps = (out: { data: { boss: Results } }): boolean => succeeded(out.data.boss) === 50 * scale;
  return {
    ping: {
      command: "salt '*' test.ping --static",
      isRight: (out: Record<string, unknown>) => MINIONS.every((id) => out[id] === true),
    },
    "local-call": {
      command: "salt-call -c minions/db1 --local test.ping",
      isRight: (out: { local: unknown }) => out.local === true,
    },
    "highstate-500": {
      command: "salt web1 state.apply --static -t 170",
      isRight: (out: { web1: Results }) => succeeded(out.web1) === 500 * scale,
    },
    "graph-2000": {
      command: "salt web2 state.apply graph --static -t 170",
      isRight: (out: { web2: Results }) => succeeded(out.web2) === 2000 * scale + 1,
    },
    "orch-50": { command: "salt-run state.orch rollout", isRight: allSteps },
    "orch-writes-50": { command: "salt-run state.orch writes", isRight: allSteps },
  };
}
