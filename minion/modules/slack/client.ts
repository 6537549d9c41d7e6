import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { setting } from "../../../shared/functions/setting.ts";
import { type HttpResponse, request } from "../../../shared/host/http.ts";
import { parseJson, toJson } from "../../../shared/values/json.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Data, isDict, toValue, type Value } from "../../../shared/values/value.ts";

const ATTEMPTS = 4;
const LONGEST_WAIT_SECONDS = 120;

/** Only a 429 is tried again: after any other failure the message may have been posted. */
async function post(url: string, payload: Data, context: Context, token?: string): Promise<HttpResponse> {
  const { signal } = context.job;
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

export interface Message {
  readonly channel: string;
  readonly message: string;
  readonly from_name?: string;
  readonly api_key?: string;
  readonly icon?: string;
  readonly attachments?: Value[];
  readonly blocks?: Value[];
}

export async function postMessage(args: Message, context: Context): Promise<void> {
  const token = args.api_key ?? (await setting(context, "slack.api_key"));
  if (!token) throw new UserError("There is no Slack token. Give api_key, or set the option slack.api_key.");
  const base = (await setting(context, "slack.api_url")) ?? "https://slack.com/api";
  const channel = /^([#@]|[CDGU][A-Z\d]{8,}$)/.test(args.channel) ? args.channel : `#${args.channel}`;
  const { message: text, from_name: username, icon: icon_url, attachments, blocks } = args;
  const payload = { channel, text, username, icon_url, attachments, blocks };
  const { status, body, headers } = await post(`${base.replace(/\/$/, "")}/chat.postMessage`, payload, context, token);
  // The Web API reports a failure as `ok: false` with status 200.
  const answer = headers["content-type"]?.includes("json") ? parseJson(body.toString()) : null;
  if (status === 200 && isDict(answer) && answer.get("ok") === true) return;
  throw new UserError(
    `Slack refused the message: ${str((isDict(answer) && answer.get("error")) || `status ${status}`)}`,
  );
}

export interface HookMessage {
  readonly message: string;
  readonly attachment?: string;
  readonly color: string;
  readonly short: boolean;
  readonly identifier?: string;
  readonly channel?: string;
  readonly username?: string;
  readonly icon_emoji?: string;
}

export async function callHook(args: HookMessage, context: Context): Promise<void> {
  const hook = args.identifier ?? (await setting(context, "slack.hook"));
  if (!hook) throw new UserError("There is no Slack webhook. Give one, or set the option slack.hook.");
  const { message, attachment, color, short, channel, username, icon_emoji } = args;
  const content = attachment
    ? { attachments: [{ fallback: message, color, pretext: message, fields: [{ value: attachment, short }] }] }
    : { text: message };
  const url = new URL(hook, "https://hooks.slack.com/services/").href;
  const { status, body } = await post(url, { ...content, channel, username, icon_emoji }, context);
  if (status !== 200)
    throw new UserError(`Slack refused the message: ${body.toString().slice(0, 200) || `status ${status}`}`);
}
