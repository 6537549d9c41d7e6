import { optional, text } from "../../../shared/functions/args.ts";
import { setting } from "../../../shared/functions/setting.ts";
import { change, defineState, failed, type Plan } from "../../../shared/functions/state.ts";
import { apiArguments, attachmentArguments, message, senderArguments, webhook } from "./arguments.ts";
import { callHook, postMessage } from "./client.ts";

export const post_message = defineState({
  summary: "Post a message to Slack, with a token or through a webhook.",
  notes: "It reports no changes, as in Salt.",
  args: {
    name: text("A name for the state."),
    channel: optional(text("A channel's name or id, or @user. A token needs one.")),
    message,
    ...apiArguments,
    webhook,
    ...attachmentArguments,
    ...senderArguments,
  },
  async plan(args, context) {
    const sending = (send: () => Promise<void>): Plan =>
      change(
        {},
        () => send().then(() => ({ comment: `Sent to Slack: ${args.message}` })),
        `Would send to Slack: ${args.message}`,
      );
    if (args.api_key && args.webhook) return failed("Give api_key or webhook, not both.");
    const { channel } = args;
    const api_key = args.webhook ? undefined : (args.api_key ?? (await setting(context, "slack.api_key")));
    if (api_key) {
      if (!channel) return failed("'channel' is required with a token.");
      return sending(() => postMessage({ ...args, channel, api_key }, context));
    }
    const identifier = args.webhook ?? (await setting(context, "slack.hook"));
    if (!identifier) return failed("Give api_key or webhook, or set the option slack.api_key or slack.hook.");
    return sending(() => callHook({ ...args, identifier, username: args.username ?? args.from_name }, context));
  },
});
