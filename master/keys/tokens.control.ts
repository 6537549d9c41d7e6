import * as v from "valibot";
import { defineControl } from "../control/method.ts";

export const create = defineControl({
  summary: "Make a join token, and give it with the fingerprint that a minion must pin before it offers it.",
  args: v.object({
    ttlSeconds: v.number(),
    uses: v.number(),
    ids: v.optional(v.string()),
    labels: v.optional(v.map(v.string(), v.string())),
    user: v.string(),
  }),
  run: async (request, { tokens, identity }) => ({
    ...(await tokens.create(request)),
    fingerprint: identity.fingerprint,
  }),
});

export const list = defineControl({
  summary: "The join tokens, without their secrets.",
  args: v.object({}),
  run: (_, { tokens }) => tokens.list(),
});

export const revoke = defineControl({
  summary: "End a join token, given itself or its name. False if there is none.",
  args: v.object({ token: v.string() }),
  run: ({ token }, { tokens }) => tokens.revoke(token),
});
