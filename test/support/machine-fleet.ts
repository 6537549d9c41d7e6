// A master and minions inside a throw-away machine, for tests that cut links or reboot.
import { onTestFinished } from "vitest";
import { startMachine } from "./machine.ts";
import { until } from "./scratch.ts";
import { type Options, QUIET } from "./site.ts";

/** Each minion dials an address of its own, so that a firewall can tell their links apart. */
export const addressOf = (index: number): string => `127.0.1.${index + 1}`;

/** It ends with the current test. A daemon's output is in /tmp/NAME.log, and its process id in /tmp/NAME.pid. */
export async function startMachineFleet(minions: readonly string[], masterOptions: Options = {}) {
  const machine = await startMachine();
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error((await machine.run("tail -n 30 /tmp/*.log")).stdout);
    await machine.stop();
  });
  const configure = (file: string, options: Options) => machine.write(file, JSON.stringify({ ...QUIET, ...options }));
  const start = (name: string) => {
    const command = name === "master" ? "master serve" : `minion serve -c /etc/${name}`;
    return machine.sh(`${command} </dev/null >>/tmp/${name}.log 2>&1 & echo $! >/tmp/${name}.pid`);
  };
  const answering = (id: string) =>
    until(`${id} to answer`, async () => (await machine.run(`salt ${id} test.ping -t 3`)).stdout.includes("True"));

  await configure("/etc/salt/master", { id: "boss", auto_accept: true, reconnect_grace: 3600, ...masterOptions });
  await start("master");
  for (const [index, id] of minions.entries()) {
    const link = { master: addressOf(index), acceptance_wait_time: 0.2 };
    await configure(`/etc/${id}/minion`, { id, root_dir: `/var/${id}`, ...link });
    await start(id);
  }
  for (const id of minions) await answering(id);
  return { ...machine, start, answering };
}
