import { optional, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { apiArguments, attachmentArguments, message, senderArguments, webhook } from "./arguments.ts";
import { callHook, postMessage } from "./client.ts";

const notes = "Tested against a stand-in written from Slack's documents, not against Slack.";

export const post_message = defineFunction({
  summary: "Post a message through Slack's Web API. It waits when Slack asks it to slow down.",
  notes,
  args: { channel: text("A channel's name or id, or @user."), message, ...apiArguments },
  run: (args, context) => postMessage(args, context).then(() => true),
});

export const call_hook = defineFunction({
  summary: "Post a message through an incoming webhook.",
  notes,
  args: {
    message,
    ...attachmentArguments,
    identifier: webhook,
    channel: optional(text("A channel other than the webhook's own.")),
    ...senderArguments,
  },
  run: (args, context) => callHook(args, context).then(() => true),
});
