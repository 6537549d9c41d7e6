// The proxy type `cloud`: the master's cloud states, bound to one account.
import { proxyTypes, runMinionWorker } from "../../../minion/entry.ts";
import { failed, type StateDefinition } from "../../../shared/functions/state.ts";
import { startProxyWorkers } from "../../../shared/protocol/self.ts";
import { truthy } from "../../../shared/values/value.ts";
import { states } from "../../modules.generated.ts";
import { useOnly } from "../wanted.ts";
import { proxyAccount } from "./account.ts";

/** A minion has no right to the master's join tokens, so the machines that a proxy makes do not enrol. */
const bound = (definition: StateDefinition): StateDefinition => ({
  ...definition,
  async plan(args, context) {
    if (truthy(context.state.written.get("enrol")))
      return failed("A proxy cannot enrol minions. Make this machine with 'master orch'.");
    useOnly(context, await proxyAccount(context));
    return definition.plan("enrol" in args ? { ...args, enrol: false } : args, context);
  },
});

const boundAll = (file: object): object =>
  Object.fromEntries(Object.entries(file).map(([name, definition]) => [name, bound(definition)]));

export function addCloudProxyType(): void {
  startProxyWorkers();
  const own = Object.entries(states).filter(([name]) => /^(cloud|gce|aws)_/.test(name));
  proxyTypes.set("cloud", {
    functions: { cloud: [() => import("./functions.ts")] },
    states: Object.fromEntries(
      own.map(([name, loaders]) => [name, loaders.map((load) => () => load().then(boundAll))]),
    ),
  });
}

export function runProxyWorker(): Promise<void> {
  addCloudProxyType();
  return runMinionWorker();
}
