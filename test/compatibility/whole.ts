import { expect } from "vitest";
import type { ApiSite } from "../support/api.ts";
import { ask, type Sample, send } from "./sample.ts";

/** The commands and the API say what they said when the sample was made, and its unfinished run goes on to its end. */
export async function expectWhole(site: ApiSite, { answers, requests }: Sample): Promise<void> {
  for (const [question, answer] of Object.entries(answers)) {
    expect(await ask(site, question), question).toMatchObject(answer);
  }
  for (const request of requests) expect(await send(site, request), request.path).toMatchObject(request.answer);
  const runs = answers["master runs list"] as { id: string; status: string }[];
  const unfinished = runs.find(({ status }) => status === "running");
  await site.ok("salt-run event.send sample/go '{word: go}'");
  expect(await site.ok(`master runs attach ${unfinished?.id}`)).toMatch(/succeeded in .*: 3 changed/);
}
