// Requests to Google: credentials, errors, pages and operations.
import { createHash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Address, CloudError, type Connection } from "../provider.ts";
import { allPages, isBrokenConnection, waitFor } from "../remote/common.ts";
import type { compute_v1, GoogleAuth } from "./google.sdk.ts";
import { projectOf, type Settings } from "./settings.ts";

type Operation = compute_v1.Schema$Operation;
type Request<T> = () => Promise<{ data: T }>;
type Write = (requestId: string) => Promise<{ data: Operation }>;

/** The SDK's own repeats would pass the account's rate limit by. A `wait` takes up to two minutes. */
export const TRANSPORT = { retry: false, timeout: 180_000 };
const SCOPES = ["compute", "ndev.clouddns.readwrite"].map((scope) => `https://www.googleapis.com/auth/${scope}`);
const THROTTLED = ["rateLimitExceeded", "userRateLimitExceeded"];
const PASSING_OPERATION_ERRORS = /^(RESOURCE_NOT_READY|INTERNAL_ERROR|(RESOURCE_OPERATION_)?RATE_(LIMIT_)?EXCEEDED)$/;
const OPERATION_TRIES = 5;

export const lastPart = (url: string | null | undefined): string => url?.split("/").at(-1) ?? "";
export const regionOf = (zone: string): string => zone.replace(/-[^-]+$/, "");

class Refusal extends CloudError {
  constructor(
    message: string,
    readonly status: number | undefined,
  ) {
    super(message);
  }
}

const hasStatus = (error: unknown, status: number): boolean => error instanceof Refusal && error.status === status;

/** For `catch`: an answer with this status is no error. */
const allowing =
  (status: number) =>
  (error: unknown): undefined => {
    if (!hasStatus(error, status)) throw error;
  };

interface SdkError extends Error {
  readonly code?: unknown;
  readonly response?: { status: number; headers: Headers; data?: { error?: { errors?: { reason?: string }[] } } };
}

/** Only the message is kept: the SDK's error holds the request, with its start-up script. */
function translate({ message, code, cause, response }: SdkError): CloudError {
  const [said, reason = ""] = [`Google: ${message}`, response?.data?.error?.errors?.[0]?.reason];
  const status = response?.status;
  if (status === 429 || THROTTLED.includes(reason)) {
    return new CloudError(said, "throttled", Number(response?.headers.get("retry-after")) || undefined);
  }
  const isBroken = isBrokenConnection(code) || (cause instanceof Error && isBrokenConnection(cause.name));
  if (isBroken || (status ?? 0) >= 500 || reason === "resourceNotReady") return new CloudError(said, "transient");
  return new Refusal(said, status);
}

/** A request id for a further step of one creation, which is the same in every repeat. */
export function derivedId(token: string, step: string): string {
  const hex = createHash("sha256").update(`${token}/${step}`).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

export class Google {
  readonly settings: Settings;
  readonly project: string;

  constructor(
    private readonly connection: Connection<Settings>,
    readonly auth: GoogleAuth,
    readonly compute: compute_v1.Compute,
  ) {
    this.settings = connection.settings;
    this.project = projectOf(this.settings);
  }

  zoneOf({ name, zone = this.settings.zone }: Address): string {
    if (zone) return zone;
    throw new CloudError(`'${name}' needs a zone. Give the provider '${this.connection.name}' a 'zone'.`);
  }

  send<T>(request: Request<T>): Promise<T> {
    return this.connection.call(async () => {
      try {
        return (await request()).data;
      } catch (error) {
        throw translate(error as SdkError);
      }
    });
  }

  /** Undefined for what is not there. */
  get<T>(request: Request<T>): Promise<T | undefined> {
    return this.send(request).catch(allowing(404));
  }

  list<Page extends { nextPageToken?: string | null }, T>(
    request: (pageToken: string | undefined) => Promise<{ data: Page }>,
    itemsOf: (page: Page) => T[] | undefined,
  ): Promise<T[]> {
    return allPages(async (token) => {
      const page = await this.send(() => request(token));
      return [itemsOf(page), page.nextPageToken];
    });
  }

  /** Sends a write and waits for its operation. */
  async write(request: Write, token: string = randomUUID()): Promise<void> {
    for (let tries = 1; ; tries++) {
      // The id of a failed operation would only bring that operation back.
      const requestId = tries === 1 ? token : derivedId(token, `try ${tries}`);
      const { error, httpErrorStatusCode } = await this.finished(await this.send(() => request(requestId)));
      const errors = error?.errors ?? [];
      if (!errors.length) return;
      if (tries === OPERATION_TRIES || !errors.every(({ code }) => PASSING_OPERATION_ERRORS.test(code ?? ""))) {
        const said = errors.map(({ code, message }) => `${message} (${code})`).join(" ");
        throw new Refusal(`Google: ${said}`, httpErrorStatusCode ?? undefined);
      }
      await sleep(250 * 3 ** (tries - 1));
    }
  }

  /** One that exists already is no error: the caller looks at whose it is. */
  insert(request: Write, token: string): Promise<void> {
    return this.write(request, token).catch(allowing(409));
  }

  remove(request: Write): Promise<void> {
    return this.write(request).catch(allowing(404));
  }

  private async finished(started: Operation): Promise<Operation> {
    if (started.status === "DONE") return started;
    const [zone, region] = [lastPart(started.zone), lastPart(started.region)];
    const which = { project: this.project, operation: started.name ?? "" };
    const wait = (): Promise<{ data: Operation }> => {
      if (zone) return this.compute.zoneOperations.wait({ ...which, zone });
      if (region) return this.compute.regionOperations.wait({ ...which, region });
      return this.compute.globalOperations.wait(which);
    };
    return waitFor(`the operation ${started.name}`, async () => {
      const operation = await this.send(wait).catch((error: unknown) => {
        // That the operation is not found says nothing about its resource.
        throw hasStatus(error, 404) ? new CloudError(`Google has lost the operation ${started.name}.`) : error;
      });
      return operation.status === "DONE" && operation;
    });
  }
}

export async function connectGoogle(connection: Connection<Settings>): Promise<Google> {
  const { settings, name } = connection;
  const projectId = projectOf(settings);
  if (!projectId) throw new CloudError(`The provider '${name}' needs a 'project', or GOOGLE_CLOUD_PROJECT.`);
  const sdk = await import("./google.sdk.ts");
  const { service_account_private_key: keyFile, service_account_email_address: email } = settings;
  const auth = new sdk.GoogleAuth({ projectId, scopes: SCOPES, keyFile, clientOptions: email ? { email } : {} });
  return new Google(connection, auth, new sdk.compute_v1.Compute({ auth, rootUrl: settings.endpoint, ...TRANSPORT }));
}
