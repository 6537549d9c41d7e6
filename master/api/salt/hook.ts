// /hook: a request becomes an event, for the reactor.
import { createHmac } from "node:crypto";
import { MASK } from "../../../shared/functions/secrets.ts";
import { type Dict, truthy } from "../../../shared/values/value.ts";
import { accessOf, NotSignedIn } from "../../access/access.ts";
import { isSame } from "../../access/secrets.ts";
import { principalOf, tokenOf } from "../auth.ts";
import type { ApiContext } from "../context.ts";
import { answer, bodyText, parseBody } from "./media.ts";

const CREDENTIAL = /auth|cookie|credential|jwt|key$|passw|secret|session|signature|token/i;

/** By a signature of the body, as GitHub and Bitbucket give it, or outright, as GitLab does. */
async function showsSecret(c: ApiContext, secret: string): Promise<boolean> {
  const body = new Uint8Array(await c.req.arrayBuffer());
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  return (
    isSame(c.req.header("X-Hub-Signature-256") ?? c.req.header("X-Hub-Signature") ?? "", signature) ||
    isSame(c.req.header("X-Gitlab-Token") ?? tokenOf(c) ?? "", secret)
  );
}

/** Gives the user that the event is fired as. A reaction can reach any minion, so narrow rights do not do. */
async function admit(c: ApiContext, tag: string): Promise<string> {
  const { webhook_secret: secret, webhook_disable_auth: open } = c.var.settings;
  if (open || (secret && (await showsSecret(c, secret)))) return "webhook";
  if (!tokenOf(c)) throw new NotSignedIn(`A webhook needs a token${secret ? ", or the right webhook_secret" : ""}.`);
  const principal = await principalOf(c);
  if (principal.limited || principal.eauth === "token") {
    await principal.permit("runner", { function: "event.send", args: [tag], kwargs: new Map() });
  }
  return principal.name;
}

/** Named as CherryPy names them, such as `X-Github-Event`, for that is how reactor files look them up. */
function headersOf(c: ApiContext): Dict {
  const named = Object.entries({ ...c.req.header(), "remote-addr": c.var.address }).map(([name, value]) => {
    const title = name.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase());
    return [title, CREDENTIAL.test(name) ? MASK : value] as const;
  });
  return new Map(named);
}

export async function takeHook(c: ApiContext): Promise<Response> {
  const { master, settings, address } = c.var;
  const below = c.req.path.slice(settings.root_prefix.length + settings.webhook_url.length);
  const tag = ["salt/netapi/hook", ...below.split("/").filter(Boolean)].join("/");
  const user = await admit(c, tag);
  let body = await bodyText(c);
  for (const secret of [settings.webhook_secret, c.get("principal") && tokenOf(c)]) {
    if (secret) body = body.replaceAll(secret, MASK);
  }
  const post = parseBody(c, body);
  await accessOf(master).audit({ user, address, action: "webhook", what: tag, allowed: true });
  await master.bus.fire(tag, { body, post: truthy(post) ? post : {}, headers: headersOf(c) }, undefined, user);
  return answer(c, { success: true });
}
