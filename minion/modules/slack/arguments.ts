import { anyValue, flag, listOf, optional, secret, text } from "../../../shared/functions/args.ts";

export const message = text("The message, in Slack's markup.");

export const apiArguments = {
  from_name: optional(text("The sender's name.")),
  api_key: optional(secret(text("The token. Default: the option slack.api_key."))),
  icon: optional(text("The address of the sender's picture.")),
  attachments: optional(listOf(anyValue(), "Slack's attachments.")),
  blocks: optional(listOf(anyValue(), "Slack's layout blocks.")),
};

export const webhook = optional(secret(text("The webhook. Default: the option slack.hook.")));

export const attachmentArguments = {
  attachment: optional(text("Text to attach below the message, through a webhook.")),
  color: optional(text("The attachment's colour."), "good"),
  short: optional(flag("Whether the attachment may stand beside others."), false),
};

export const senderArguments = {
  username: optional(text("The sender's name, through a webhook.")),
  icon_emoji: optional(text("The sender's emoji, through a webhook.")),
};
