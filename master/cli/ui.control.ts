import * as v from "valibot";
import { accessOf, LINK_SECONDS } from "../access/access.ts";
import { serveApi } from "../api/server.ts";
import { defineControl } from "../control/method.ts";

export const link = defineControl({
  summary: "A one-time link that signs a user in to the dashboard with all rights. It starts the server if need be.",
  args: v.object({ user: v.string(), port: v.optional(v.number()) }),
  async run({ user, port }, master) {
    const base = await serveApi(master, port);
    // A browser sends the fragment to no server, so no log on the way has it.
    return { url: `${base}/ui/#/sign-in/${await accessOf(master).createLink(user)}`, seconds: LINK_SECONDS };
  },
});
