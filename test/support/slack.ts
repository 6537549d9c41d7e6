// A stand-in for Slack, written from its documents on chat.postMessage, incoming webhooks and rate limits.
import { serve } from "./http.ts";

const json = (body) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** `limited` is the number of requests to answer with 429 first. The webhook is `URL/services/T/B/secret`. */
export async function slackStandIn({ token = "xoxb-test", channels = ["#ops"], limited = 0 } = {}) {
  const messages = [];
  const server = await serve(({ url, headers, body }) => {
    if (limited-- > 0)
      return { ...json({ ok: false, error: "ratelimited" }), status: 429, headers: { "retry-after": "0" } };
    const message = JSON.parse(body);
    if (url === "/api/chat.postMessage") {
      if (headers.authorization !== `Bearer ${token}`) return json({ ok: false, error: "invalid_auth" });
      if (!channels.includes(message.channel)) return json({ ok: false, error: "channel_not_found" });
      if (!message.text) return json({ ok: false, error: "no_text" });
      messages.push(message);
      return json({ ok: true, channel: "C0000000001", ts: "1.000001" });
    }
    if (url !== "/services/T/B/secret") return { status: 404, body: "no_service" };
    messages.push(message);
    return { body: "ok" };
  });
  return { ...server, messages, token, apiUrl: `${server.url}/api/`, hook: `${server.url}/services/T/B/secret` };
}
