// A stand-in for Compute Engine, Cloud DNS and the token service. It refuses what the published schema does not allow,
// throttles, gives one item a page, ends waits early, fails operations and loses answers.
import { serve } from "../http.ts";
import { Fault, Project } from "./google-project.ts";
import { loadSchemas } from "./google-schema.ts";

const json = (status: number, data: unknown) => ({
  ...{ status, body: JSON.stringify(data) },
  headers: { "content-type": "application/json" },
});
const failure = (code: number, message: string, reason = "invalid") =>
  json(code, { error: { code, message, errors: [{ message, reason }] } });

function page(items: unknown[], token: string | undefined, wrap: (some: unknown[]) => object): object {
  const next = Number(token ?? 0) + 1;
  return { ...wrap(items.slice(next - 1, next)), nextPageToken: next < items.length ? String(next) : undefined };
}

export async function startGoogle() {
  const [project, check, operations] = [new Project(), loadSchemas(), new Map()];
  const seen = { requests: 0, throttled: 0, failed: 0, lost: 0, faults: [] as string[] };
  /** The names whose creation fails for good. */
  const overQuota = new Set<string>();
  /** Nothing fails twice in passing, so that no run is unlucky enough to use up its tries. */
  const hasFailed = new Set<string>();

  function operate(action: string, path: string, params, body) {
    const name = `operation-${params.requestId}`;
    if (operations.has(name)) return operations.get(name).started;
    const started = { name, status: "RUNNING", zone: params.zone, region: params.region };
    const subject = `${path}/${body?.name}`;
    const passing = operations.size % 9 === 4 && !hasFailed.has(subject) && "RESOURCE_NOT_READY";
    if (passing) hasFailed.add(subject);
    const code = overQuota.has(body?.name) ? "QUOTA_EXCEEDED" : passing;
    if (code) seen.failed++;
    else project.write(action, path, params, body);
    const error = code ? { errors: [{ code, message: "It did not work." }] } : undefined;
    operations.set(name, { started, earlyAnswers: operations.size % 3 ? 0 : 1, error });
    if (operations.size % 11) return started;
    seen.lost++;
    throw new Fault(503, "The answer was lost");
  }

  function compute([collection, action]: string[], path: string, params, body) {
    if (action === "wait") {
      const operation = operations.get(params.operation);
      const { started, error } = operation;
      if (started.zone !== params.zone || started.region !== params.region) throw new Fault(404, "No such operation");
      return operation.earlyAnswers-- > 0 ? started : { ...started, status: "DONE", error };
    }
    if (collection === "images") return { name: params.image, family: params.image.replace(/-v\d+$/, "") };
    if (action === "get") return project.get(path);
    if (action === "list") return page(project.all(collection), params.pageToken, (items) => ({ items }));
    if (action !== "aggregatedList") return operate(action, path, params, body);
    return page(project.all(collection), params.pageToken, (some) => ({ items: { zone: { [collection]: some } } }));
  }

  function dns([collection, action]: string[], params, body) {
    if (collection === "managedZones") {
      const zones = ["other", "example"].map((name) => ({ name, dnsName: `${name}.test.` }));
      return page(zones, params.pageToken, (managedZones) => ({ managedZones }));
    }
    if (action === "create") project.changeRecords(body);
    if (collection === "changes") return { id: "1", status: action === "create" ? "pending" : "done" };
    const fits = ({ name, type }) => !params.name || (name === params.name && type === params.type);
    const sets = params.managedZone === "example" ? project.rrsets.filter(fits) : [];
    return page(sets, params.pageToken, (rrsets) => ({ rrsets }));
  }

  const server = await serve(({ method, url, headers, body: text }) => {
    if (url === "/token") return json(200, { access_token: "dummy", token_type: "Bearer", expires_in: 3600 });
    if (url === "/subject") return { body: "dummy" };
    if (headers.authorization !== "Bearer dummy") return failure(401, "No credentials");
    const [address, body] = [new URL(url, server.url), text ? JSON.parse(text) : undefined];
    const { id, params, faults } = check(method, address, body);
    seen.faults.push(...faults);
    if (faults.length) return failure(400, faults.join("; "));
    if (++seen.requests % 7 === 0) return failure(403, `Rate limit ${++seen.throttled}`, "rateLimitExceeded");
    const [[api, ...words], path] = [id.split("."), address.pathname.replace("/compute/v1/", "")];
    try {
      return json(200, api === "dns" ? dns(words, params, body) : compute(words, path, params, body));
    } catch (error) {
      return failure(error instanceof Fault ? error.status : 400, String(error));
    }
  });

  const credentials = JSON.stringify({
    ...{ type: "external_account", audience: "test", subject_token_type: "urn:ietf:params:oauth:token-type:jwt" },
    ...{ token_url: `${server.url}/token`, credential_source: { url: `${server.url}/subject` } },
  });
  return { project, seen, overQuota, credentials, url: server.url, close: server.close };
}
