import { OptionGroup } from "../../../shared/config/config.ts";
import { optional, secret, text } from "../../../shared/functions/args.ts";

export const slackOptions = new OptionGroup("Slack", ["minion", "master"], {
  "slack.api_key": optional(secret(text("A token with the chat:write scope."))),
  "slack.hook": optional(secret(text("An incoming webhook: its address, or the part after /services/."))),
  "slack.api_url": optional(text("Where the Web API is. Default https://slack.com/api/.")),
});
