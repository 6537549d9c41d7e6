// Slack's Web API and incoming webhooks.
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../errors.ts";
import { parseJson, toJson } from "../values/json.ts";
import { str } from "../values/repr.ts";
import { type Data, isDict, toValue } from "../values/value.ts";
import { type HttpResponse, request } from "./http.ts";

const ATTEMPTS = 4;
const LONGEST_WAIT_SECONDS = 120;

/** Only a 429 is tried again: after any other failure the message may have been posted. */
async function post(url: string, payload: Data, signal?: AbortSignal, token?: string): Promise<HttpResponse> {
  const headers = {
    "content-type": "application/json; charset=utf-8",
    ...(token ? { authorization: `Bearer ${token}` } : {}),
  };
  for (let attempt = 1; ; attempt++) {
    const response = await request(url, { method: "POST", headers, body: toJson(toValue(payload)), signal });
    const wait = Number(response.headers["retry-after"] ?? 1);
    if (response.status !== 429 || attempt === ATTEMPTS || !(wait <= LONGEST_WAIT_SECONDS)) return response;
    await sleep(wait * 1000, undefined, { signal });
  }
}

export async function postToChannel(
  { token, base = "https://slack.com/api" }: { readonly token: string; readonly base?: string },
  message: { readonly channel: string; readonly [field: string]: Data },
  signal?: AbortSignal,
): Promise<void> {
  const channel = /^([#@]|[CDGU][A-Z\d]{8,}$)/.test(message.channel) ? message.channel : `#${message.channel}`;
  const url = `${base.replace(/\/$/, "")}/chat.postMessage`;
  const { status, body, headers } = await post(url, { ...message, channel }, signal, token);
  // The Web API reports a failure as `ok: false` with status 200.
  const answer = headers["content-type"]?.includes("json") ? parseJson(body.toString()) : null;
  if (status === 200 && isDict(answer) && answer.get("ok") === true) return;
  throw new UserError(
    `Slack refused the message: ${str((isDict(answer) && answer.get("error")) || `status ${status}`)}`,
  );
}

/** `hook` is the webhook's address, or the part after /services/. */
export async function postToHook(hook: string, message: Data, signal?: AbortSignal): Promise<void> {
  const { status, body } = await post(new URL(hook, "https://hooks.slack.com/services/").href, message, signal);
  if (status !== 200)
    throw new UserError(`Slack refused the message: ${body.toString().slice(0, 200) || `status ${status}`}`);
}
