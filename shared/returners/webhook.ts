import fs from "node:fs";
import { UserError } from "../errors.ts";
import { request } from "../host/http.ts";
import { toJson } from "../values/json.ts";
import type { Returner } from "./returner.ts";

export const webhook: Returner<"webhook"> = async (records, settings) => {
  const options = {
    method: "POST",
    headers: { "content-type": "application/json", ...Object.fromEntries(settings.headers ?? []) },
    timeoutSeconds: settings.timeout,
    verify: settings.verify_ssl,
    ca: settings.ca_bundle && fs.readFileSync(settings.ca_bundle),
    // Most redirects would turn it into a GET with no body, which would then pass for a success.
    followRedirects: false,
  };
  for (const record of records) {
    const { status } = await request(settings.url, { ...options, body: toJson(record) });
    if (status < 200 || status > 299) throw new UserError(`The server answered with status ${status}.`);
  }
};
