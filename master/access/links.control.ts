import * as v from "valibot";
import { defineControl } from "../control/method.ts";
import { accessOf } from "./access.ts";

export const create = defineControl({
  summary: "The token of a one-time link that signs a user in with all rights.",
  args: v.object({ user: v.string() }),
  run: ({ user }, master) => accessOf(master).createLink(user),
});
