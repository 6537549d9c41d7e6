import { dict, oneOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { maskNamed } from "../../../shared/functions/secrets.ts";
import { change, defineState, failed, unchanged } from "../../../shared/functions/state.ts";
import { type Dict, equal, isDict, toDict, type Value } from "../../../shared/values/value.ts";
import { askDevice, bodyOf, insist } from "./client.ts";

const name = text("The resource's path, below the device's `url`.");

/** Undefined if the device has no such resource. */
async function resourceAt(context: Context, path: string): Promise<Value | undefined> {
  const answer = await askDevice(context, { path });
  return answer.status === 404 ? undefined : bodyOf(answer, { path });
}

export const managed = defineState({
  summary: "Keep fields of a JSON object on the device at values. Its other fields stay.",
  idempotent: true,
  args: {
    name,
    data: dict("The fields and their values."),
    method: optional(oneOf(["PUT", "PATCH", "POST"], "PATCH sends what differs; the others, the whole object."), "PUT"),
  },
  async plan({ name: path, data, method }, context) {
    const found = await resourceAt(context, path);
    const now = found ?? new Map();
    if (!isDict(now)) return failed(`The device's ${path} is not a JSON object.`);
    const differing: Dict = new Map([...data].filter(([key, value]) => !equal(now.get(key) ?? null, value)));
    if (found !== undefined && !differing.size) return unchanged(`${path} is as it should be`);
    const pairs = [...differing].map(
      ([key, value]) => [key, toDict({ old: now.get(key) ?? null, new: value })] as const,
    );
    const changes = pairs.length ? maskNamed(new Map(pairs)) : { created: path };
    const body = method === "PATCH" ? differing : new Map([...now, ...data]);
    const apply = async (writing: Context) => {
      await insist(writing, { method, path, data: body });
      return { comment: `${path} was updated` };
    };
    return change(changes, apply, `${path} would be updated`);
  },
});

export const absent = defineState({
  summary: "Keep a resource off the device.",
  idempotent: true,
  args: { name },
  async plan({ name: path }, context) {
    if ((await resourceAt(context, path)) === undefined) return unchanged(`${path} is already absent`);
    const apply = async (writing: Context) => {
      await insist(writing, { method: "DELETE", path });
      return { comment: `${path} was removed` };
    };
    return change({ removed: path }, apply, `${path} would be removed`);
  },
});
