import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { setting } from "../../../shared/functions/setting.ts";
import { postToChannel, postToHook } from "../../../shared/host/slack.ts";
import type { Value } from "../../../shared/values/value.ts";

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
  const { channel, message: text, from_name: username, icon: icon_url, attachments, blocks } = args;
  const api = { token, base: await setting(context, "slack.api_url") };
  await postToChannel(api, { channel, text, username, icon_url, attachments, blocks }, context.job.signal);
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
  await postToHook(hook, { ...content, channel, username, icon_emoji }, context.job.signal);
}
