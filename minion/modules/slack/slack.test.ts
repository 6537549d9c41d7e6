import { expect, onTestFinished, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { slackStandIn } from "../../../test/support/slack.ts";

async function start(options = {}) {
  const slack = await slackStandIn(options);
  onTestFinished(slack.close);
  const context = testContext({
    options: { slack: { api_url: slack.apiUrl, api_key: slack.token, hook: slack.hook } },
  });
  return { slack, context };
}

test("a message arrives once, after Slack's limit has passed", async () => {
  const { slack, context } = await start({ limited: 2 });
  expect(await call(context, "slack.post_message", ["ops", 'a "b" & c', "Saltern"])).toBe(true);
  expect(slack.messages).toEqual([{ channel: "#ops", text: 'a "b" & c', username: "Saltern" }]);
});

test("a refusal is a failure, though its status is 200", async () => {
  const { slack, context } = await start();
  await expect(call(context, "slack.post_message", ["#none", "x"])).rejects.toThrow("channel_not_found");
  await expect(call(context, "slack.call_hook", ["x"], { identifier: `${slack.url}/services/old` })).rejects.toThrow(
    "no_service",
  );
});

test("the state sends nothing in a dry run", async () => {
  const { slack, context } = await start();
  const post = async (test) => {
    const kwargs = { message: "hello", webhook: slack.hook, test };
    return Object.values(toPlain(await call(context, "state.single", ["slack.post_message", "tell"], kwargs)))[0]
      .result;
  };
  expect([await post(true), slack.messages]).toEqual([null, []]);
  expect([await post(false), slack.messages]).toEqual([true, [{ text: "hello" }]]);
});
