import { UserError } from "../../errors.ts";
import type { Context } from "../../functions/context.ts";
import { lookup } from "../../values/path.ts";
import { str } from "../../values/repr.ts";
import { type Data, isDict, toDict } from "../../values/value.ts";
import { describeFailure, dispatch, type Verdict } from "../dispatch.ts";
import type { Settings } from "./arguments.ts";
import type { Balancer } from "./balancer.ts";
import { conditionOf } from "./room.ts";

const isRefusal = ({ cause, value }: Verdict): boolean => cause !== undefined && isDict(value) && value.has("refused");

/** HAProxy, through the `haproxy` module of the minions that run it. */
export function haproxy(minions: readonly string[], settings: Settings): Balancer {
  const { backend, socket, servers } = settings.balancer;
  const serverOf = (node: string): string => servers?.get(node) ?? node;

  async function ask(
    context: Context,
    name: string,
    kwargs: Record<string, Data>,
    asked = minions,
  ): Promise<Verdict[]> {
    const call = { function: `haproxy.${name}`, args: [], kwargs: toDict({ ...kwargs, backend, socket }) };
    const { verdicts, untouched } = await dispatch(context, name, {
      minions: asked,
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
        servers: new Map(
          [...(isDict(value) ? value : [])].map(([name, server]) => [
            str(name),
            conditionOf(str(lookup(server, "status") ?? "")),
          ]),
        ),
      }));
    },
    async drain(context, node, grounds) {
      const guard = grounds && {
        min_available: settings.min_available?.written ?? 1,
        along_with: grounds.wave.map(serverOf),
        if_enabled: !grounds.isOurs,
      };
      const kwargs = { name: serverOf(node), timeout: settings.drain_timeout, ...guard };
      const verdicts = await ask(context, "drain_server", kwargs);
      return {
        cause: causeIn(verdicts.filter((one) => !isRefusal(one))),
        refusedBy: verdicts.filter(isRefusal).map(({ minion }) => minion),
      };
    },
    async restore(context, node, except = []) {
      const asked = minions.filter((minion) => !except.includes(minion));
      return causeIn(await ask(context, "enable_server", { name: serverOf(node) }, asked));
    },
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
