import { UserError } from "../../errors.ts";
import type { Context } from "../../functions/context.ts";
import { lookup } from "../../values/path.ts";
import { str } from "../../values/repr.ts";
import { type Data, isDict, toDict, type Value } from "../../values/value.ts";
import { describeFailure, dispatch, type Verdict } from "../dispatch.ts";
import type { Settings } from "./arguments.ts";
import type { Balancer, Condition } from "./balancer.ts";

/** A server that is failing its checks, `UP 1/3`, is not counted on. `MAINT (resolution)` is nobody's order. */
function conditionOf(server: Value): Condition {
  const status = str(lookup(server, "status") ?? "");
  if (status === "UP" || status === "no check") return "up";
  return /^(MAINT|DRAIN)(?! \(resolution)/.test(status) ? "disabled" : "down";
}

/** HAProxy, through the `haproxy` module of the minions that run it. */
export function haproxy(minions: readonly string[], settings: Settings): Balancer {
  const { backend, socket, servers } = settings.balancer;
  const serverOf = (node: string): string => servers?.get(node) ?? node;

  async function ask(context: Context, name: string, kwargs: Record<string, Data>): Promise<Verdict[]> {
    const call = { function: `haproxy.${name}`, args: [], kwargs: toDict({ ...kwargs, backend, socket }) };
    const { verdicts, untouched } = await dispatch(context, name, {
      minions,
      call,
      quiet: true,
      timeoutSeconds: settings.timeout,
    });
    if (untouched.length) throw new UserError("The run was cancelled.");
    return verdicts;
  }

  const causeIn = (verdicts: Verdict[]): string | undefined =>
    verdicts
      .filter(({ cause }) => cause)
      .map(describeFailure)
      .join("; ") || undefined;

  return {
    lock: `backend ${backend}`,
    serverOf,
    async look(context) {
      const verdicts = await ask(context, "get_backend", {});
      const cause = causeIn(verdicts);
      if (cause) throw new UserError(`A balancer could not be read: ${cause}`);
      return verdicts.map(({ minion, value }) => ({
        balancer: minion,
        servers: new Map([...(isDict(value) ? value : [])].map(([name, server]) => [str(name), conditionOf(server)])),
      }));
    },
    drain: async (context, node) =>
      causeIn(await ask(context, "drain_server", { name: serverOf(node), timeout: settings.drain_timeout })),
    restore: async (context, node) => causeIn(await ask(context, "enable_server", { name: serverOf(node) })),
    async waitUntilUp(context, node) {
      const verdicts = await ask(context, "wait_state", {
        server: serverOf(node),
        value: "up",
        timeout: settings.up_timeout,
      });
      return causeIn(
        verdicts.map((one) => (one.value === false ? { ...one, cause: `not UP after ${settings.up_timeout} s` } : one)),
      );
    },
  };
}
