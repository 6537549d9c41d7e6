// moto's server, behind a front that adds what moto lacks: throttling, and DNS changes that stay pending a while.
import { spawn } from "node:child_process";
import { EC2 } from "@aws-sdk/client-ec2";
import { Route53 } from "@aws-sdk/client-route-53";
import { serve } from "../http.ts";
import { claimPort } from "../ports.ts";
import { until } from "../scratch.ts";
import { SEALED, toolFolder } from "./tools.ts";

const error = (code: string): string => `<Error><Code>${code}</Code><Message>Slow down</Message></Error>`;

function throttling(isDns: boolean, count: number) {
  if (!isDns) return { status: 503, body: `<Response><Errors>${error("RequestLimitExceeded")}</Errors></Response>` };
  const code = count % 2 ? "Throttling" : "PriorRequestNotComplete";
  return { status: 400, body: `<ErrorResponse>${error(code)}</ErrorResponse>` };
}

export async function startAws() {
  const port = await claimPort();
  const env = { ...process.env, ...SEALED, PYTHONPATH: "", PYTHONHOME: "", PYTHONNOUSERSITE: "1" };
  const words = ["-m", "moto.server", "-H", "127.0.0.1", "-p", String(port)];
  const moto = spawn(`${toolFolder("moto")}/bin/python`, words, { env, stdio: "ignore" });
  process.once("exit", () => moto.kill("SIGKILL"));
  const endpoint = `http://127.0.0.1:${port}`;
  await until("moto to start", () => fetch(`${endpoint}/moto-api/`).then(Boolean, () => moto.exitCode !== null));

  const seen = { requests: 0, throttled: 0, launched: 0 };
  let [polls, turn]: [number, Promise<unknown>] = [0, Promise.resolve()];
  async function forward({ method, url, headers, body }) {
    const kept = { authorization: headers.authorization, "content-type": headers["content-type"] ?? "text/xml" };
    const answer = await fetch(endpoint + url, { method, headers: kept, body: body || undefined });
    return { status: answer.status, body: await answer.text() };
  }
  const front = await serve(async (request) => {
    const isDns = request.url.startsWith("/2013-04-01");
    if (++seen.requests % 7 === 0) return throttling(isDns, ++seen.throttled);
    // moto's tables are not safe from two requests at once.
    const mine = turn.then(() => forward(request)).catch(() => ({ status: 500, body: "" }));
    turn = mine;
    const answer = await mine;
    if (request.body.includes("Action=RunInstances")) seen.launched++;
    const isPending = isDns && (request.method === "POST" || (request.url.includes("/change/") && ++polls % 3 === 0));
    if (!isPending) return answer;
    return { ...answer, body: answer.body.replace("INSYNC", "PENDING") };
  });

  const direct = { endpoint, region: "eu-west-1", credentials: { accessKeyId: "test", secretAccessKey: "test" } };
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const [ec2, route53] = [
    new EC2({ ...direct, defaultsMode: "legacy" }),
    new Route53({ ...direct, defaultsMode: "legacy" }),
  ];
  const { HostedZone } = await route53.createHostedZone({ Name: "example.test", CallerReference: "one" });
  return {
    ...{ ec2, seen },
    env: { AWS_ENDPOINT_URL: front.url, AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" },
    async records(name: string): Promise<unknown[]> {
      const { ResourceRecordSets = [] } = await route53.listResourceRecordSets({ HostedZoneId: HostedZone?.Id });
      const named = ResourceRecordSets.filter((set) => set.Name?.endsWith(`${name}.example.test.`));
      return named.flatMap((set) => set.ResourceRecords?.map((record) => record.Value));
    },
    close(): void {
      front.close();
      moto.kill("SIGKILL");
    },
  };
}
