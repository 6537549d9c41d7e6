import { UserError } from "../errors.ts";
import { postToChannel, postToHook } from "../host/slack.ts";
import { dumpYaml } from "../render/yaml/dump.ts";
import { pformat } from "../values/pprint.ts";
import { str } from "../values/repr.ts";
import { type Data, type Dict, isDict, numeric, truthy, type Value } from "../values/value.ts";
import { isEvent, type Returner, type Settings } from "./returner.ts";

type States = [tag: Value, result: Dict][];

/** Slack cuts a message at 40,000 characters, which would lose the closing fence. */
const LONGEST_TEXT = 38_000;

/** A minion's text must not become a mention or a link. */
function plain(text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return escaped.length > LONGEST_TEXT ? `${escaped.slice(0, LONGEST_TEXT)}\n(cut short)` : escaped;
}

const field = (record: Dict, name: string): Value => record.get(name) ?? null;
const hasChanged = ([, result]: States[0]): boolean => truthy(result.get("changes"));
const hasFailed = ([, result]: States[0]): boolean => result.get("result") === false;

function statesIn(value: Value): States | undefined {
  const entries = isDict(value) ? [...value] : [];
  const isRun = entries.length > 0 && entries.every(([, one]) => isDict(one) && one.has("__run_num__"));
  return isRun ? (entries as States) : undefined;
}

function messageOf(record: Dict, { changes, only_show_failed, yaml_format }: Settings<"slack">): string {
  const isShown = (state: States[0]): boolean =>
    hasFailed(state) || (!only_show_failed && (!changes || hasChanged(state)));
  const states = statesIn(field(record, "return"));
  const shown = states ? new Map(states.filter(isShown)) : field(record, "return");
  const heads = { id: "id", function: "fun", "function args": "fun_args", jid: "jid" };
  const lines = Object.entries(heads).map(([label, name]) => `${label}: ${str(field(record, name))}\n`);
  return `\`\`\`${plain(`${lines.join("")}return: ${yaml_format ? dumpYaml(shown) : pformat(shown)}`)}\`\`\``;
}

export const slack: Returner<"slack"> = async (records, settings, { option }) => {
  const { channel, username, as_user, api_url: base } = settings;
  const profile = settings.profile ? await option(settings.profile) : null;
  const token = (isDict(profile) ? profile.get("slack.api_key") : null) ?? settings.api_key;
  if (!token) throw new UserError("There is no Slack token. Set the option slack.api_key.");
  for (const record of records) {
    await postToChannel({ token: str(token), base }, { channel, username, as_user, text: messageOf(record, settings) });
  }
};

function tallies(states: States, showTasks: boolean): Data[] {
  const task = ([tag, result]: States[0]): Data => ({
    value: plain(`${str(field(result, "__sls__"))}.sls | ${str(tag).split("_|-")[1]}`),
    short: false,
  });
  const tally = (color: string, label: string, some: States, isListed = showTasks): Data => ({
    color,
    title: `${label}: ${some.length}`,
    fields: isListed && some.length ? some.map(task) : undefined,
  });
  const calm = states.filter((state) => !hasChanged(state) && !hasFailed(state));
  return [
    tally("good", "Unchanged", calm, false),
    tally("warning", "Changed", states.filter(hasChanged)),
    tally("danger", "Failed", states.filter(hasFailed)),
  ];
}

function attachmentsOf(record: Dict, settings: Settings<"slack_webhook">, grains: Dict): Data[] {
  const [value, id, isGood] = [field(record, "return"), field(record, "id"), record.get("retcode") === 0];
  const title = (isGood ? settings.success_title : settings.failure_title).replace(/\{(\w+)\}/g, (_, name) =>
    str(name === "id" ? id : (grains.get(name) ?? "")),
  );
  const states = statesIn(value);
  const seconds = (states ?? []).reduce((sum, [, one]) => sum + Number(numeric(one.get("duration")) ?? 0), 0) / 1000;
  const text = [
    `Function: ${str(field(record, "fun"))}`,
    ...(truthy(record.get("fun_args")) ? [`Function Args: ${str(field(record, "fun_args"))}`] : []),
    `JID: ${str(field(record, "jid"))}`,
    ...(states ? [`Total: ${states.length}`, `Duration: ${seconds.toFixed(2)} secs`] : []),
  ].join("\n");
  const author = { author_name: id, author_icon: settings.author_icon };
  const head = { fallback: plain(title), color: "#272727", ...author, title: plain(title), text: plain(text) };
  if (states) return [head, ...tallies(states, settings.show_tasks)];
  const shown = isDict(value) ? `\n${dumpYaml(value)}` : str(value);
  return [head, { color: isGood ? "good" : "danger", title: plain(`Return: ${shown}`) }];
}

/** Of events, it posts those that are a minion's return. */
export const slackWebhook: Returner<"slack_webhook"> = async (records, settings, { grains }) => {
  for (const record of records) {
    if (isEvent(record) && !/^salt\/job\/\d+\/ret\//.test(str(field(record, "tag")))) continue;
    const returned = isEvent(record) ? (record.get("data") as Dict) : record;
    await postToHook(settings.webhook, { attachments: attachmentsOf(returned, settings, grains) });
  }
};
