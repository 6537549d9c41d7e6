import { str } from "../values/repr.ts";
import { truthy } from "../values/value.ts";
import { call } from "./call.ts";
import type { Context } from "./context.ts";

/** A module's setting from configuration, grains or pillar, written flat (`slack.hook`) or nested (`slack:hook`). */
export async function setting(context: Context, name: string): Promise<string | undefined> {
  for (const key of [name, name.replace(".", ":")]) {
    const value = await call(context, "config.get", [key]);
    if (truthy(value)) return str(value);
  }
  return undefined;
}
