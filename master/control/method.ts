// The methods of the control socket. The command line reaches them, and so do workers.
import type * as v from "valibot";
import type { Incoming, RequestOptions } from "../../shared/protocol/peer.ts";
import type { Master } from "../services.ts";

export interface ControlMethod<Params = never, Answer = unknown, Item = unknown> {
  readonly summary: string;
  readonly args: v.GenericSchema<Params>;
  run(params: Params, master: Master, incoming: Incoming<Item>): Answer | Promise<Answer>;
}

/**
 * Exported as `publish` from a `jobs.control.ts` anywhere in master/, it is the method `jobs.publish`. Parameters,
 * answers and progress are values and plain objects. To type the progress, annotate `incoming: Incoming<Item>`.
 */
export const defineControl = <Params, Answer, Item = never>(
  definition: ControlMethod<Params, Answer, Item>,
): ControlMethod<Params, Answer, Item> => definition;

type Parts<M> = M extends ControlMethod<infer Params, infer Answer, infer Item> ? [Params, Answer, Item] : never;

export interface Control {
  /** `call<typeof publish>("jobs.publish", {...})`, with `import type { publish }`. */
  call<M>(name: string, params: Parts<M>[0], options?: RequestOptions<Parts<M>[2]>): Promise<Parts<M>[1]>;
}
