// The crowd's state tree: ten formulas of ten states, and a pillar that differs from minion to minion.
import type { FileClient } from "../../../shared/files/client.ts";
import { type Dict, toDict } from "../../../shared/values/value.ts";

const FORMULAS = Array.from({ length: 10 }, (_, i) => `app${i}`);
const STATES = Array.from({ length: 10 }, (_, i) => i);

const formula = (name: string): string => `{% for i in range(${STATES.length}) %}
${name}-{{ i }}:
  file.managed:
    - name: @ROOT@/out/{{ pillar.owner }}/${name}/{{ i }}.conf
    - source: salt://${name}/settings.conf
    - template: jinja
    - makedirs: True
{% endfor %}
`;

const settings = (name: string): string =>
  `${"# A line of the kind that a packaged configuration file is full of.\n".repeat(30)}
{% for key, value in pillar.${name}.items() %}{{ key }} = {{ value }}
{% endfor %}`;

const pillar = (name: string): string => `${name}:
  os: {{ grains.os }}
{% for i in range(5) %}
  key{{ i }}: {{ grains.id }}-${name}-{{ i }}
{% endfor %}
`;

export const SMALL_PILLAR = { "pillar/top.sls": "base: {'*': [own]}\n", "pillar/own.sls": "owner: {{ grains.id }}\n" };

export const TREE: Record<string, string> = {
  ...SMALL_PILLAR,
  "pillar/top.sls": `base: {'*': [own, ${FORMULAS.join(", ")}]}\n`,
  "salt/top.sls": `base: {'*': [${FORMULAS.join(", ")}]}\n`,
  ...Object.fromEntries(
    FORMULAS.flatMap((name) => [
      [`pillar/${name}.sls`, pillar(name)],
      [`salt/${name}/init.sls`, formula(name)],
      [`salt/${name}/settings.conf`, settings(name)],
    ]),
  ),
};

export const STATE_COUNT = FORMULAS.length * STATES.length;

/** Asks what a real minion asks in a highstate of this tree. */
export async function fetchTree(files: FileClient): Promise<void> {
  const fetch = async (file: string): Promise<void> => {
    if (!(await files.stat(file, "base")) || !(await files.read(file, "base"))) throw new Error(`There is no ${file}.`);
  };
  await files.environments();
  await fetch("top.sls");
  for (const folder of ["_modules", "_states", "_grains", "_beacons", "_utils"]) await files.list("base", folder);
  for (const name of FORMULAS) {
    await files.stat(`${name}.sls`, "base");
    await fetch(`${name}/init.sls`);
  }
  for (const name of FORMULAS) await fetch(`${name}/settings.conf`);
}

/** What a converged minion returns, if its pillar names this owner. */
export function convergedResult(owner: string): Dict {
  const states = FORMULAS.flatMap((sls) => STATES.map((i) => ({ sls, i })));
  const entries = states.map(({ sls, i }, position) => {
    const [id, name] = [`${sls}-${i}`, `/tmp/site-000000/out/${owner}/${sls}/${i}.conf`];
    const outcome = { name, changes: {}, result: true, comment: `File ${name} is in the correct state` };
    const about = { __sls__: sls, __run_num__: position, start_time: "12:00:00.000000", duration: 0.512, __id__: id };
    return [`file_|-${id}_|-${name}_|-managed`, { ...outcome, ...about }];
  });
  return toDict(Object.fromEntries(entries));
}
