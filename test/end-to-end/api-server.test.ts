import { expect, test } from "vitest";
import { sharedApi } from "../support/api.ts";

const api = sharedApi();

test("serves the dashboard, and signs in", async () => {
  expect((await api.fetch("/ui/")).status).toBe(200);
  expect(await api.login()).toMatch(/^\w{40,}$/);
  expect((await api.fetch("/api/v1/nothing", { as: "admin" })).status).toBe(404);
});
