import { isUtf8 } from "node:buffer";
import { type Place, UserError } from "../../errors.ts";
import type { Context } from "../../functions/context.ts";
import { isDict, isList, type Value } from "../../values/value.ts";
import type { Renderer } from "./renderer.ts";

export const textOrBytes = (bytes: Uint8Array): string | Uint8Array =>
  isUtf8(bytes) ? Buffer.from(bytes).toString() : bytes;

/** A renderer that passes every text among the values through `decrypt`. It works in place, which keeps the places. */
export const decrypting =
  (decrypt: (text: string, context: Context) => Value | Promise<Value>): Renderer =>
  async (stage, { path }, context) => {
    async function visit(value: Value, place: Place): Promise<Value> {
      if (isDict(value)) {
        for (const [key, item] of value) value.set(key, await visit(item, stage.places?.of(value, key) ?? place));
      } else if (isList(value)) {
        for (const [i, item] of value.entries()) value[i] = await visit(item, stage.places?.of(value, i) ?? place);
      }
      try {
        return typeof value === "string" ? await decrypt(value, context) : value;
      } catch (error) {
        throw error instanceof UserError && !error.place ? new UserError(error.reason, place) : error;
      }
    }
    return { ...stage, data: await visit(stage.data, { file: path }) };
  };
