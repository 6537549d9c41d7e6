// Requests to AWS: credentials, errors and pages.
import type { Filter } from "@aws-sdk/client-ec2";
import { type Address, type Caller, CloudError, type Connection } from "../provider.ts";
import { allPages, isBrokenConnection } from "../remote/common.ts";
import type { EC2, Route53 } from "./aws.sdk.ts";
import { regionOf, type Settings } from "./settings.ts";

const THROTTLED = /^(Throttling(Exception)?|RequestLimitExceeded|RequestThrottled|PriorRequestNotComplete)$/;
/** EC2 may not know yet of what it has just made. */
export const NOT_FOUND = /\.NotFound$/;
/** The most that every list allows. */
const PAGE_SIZE = 100;

/** Error codes that are not the end. */
interface Leniency {
  /** The request is repeated. */
  readonly passing?: RegExp;
  /** Its work is done already. */
  readonly harmless?: RegExp;
}

interface SdkError extends Error {
  readonly code?: string;
  readonly $metadata?: { httpStatusCode?: number };
}

function translate({ name, message, code, $metadata }: SdkError, passing?: RegExp): CloudError {
  const said = `AWS: ${message || code}${name === "Error" ? "" : ` (${name})`}`;
  if (THROTTLED.test(name)) return new CloudError(said, "throttled");
  const mayPass =
    ($metadata?.httpStatusCode ?? 0) >= 500 || [name, code].some(isBrokenConnection) || passing?.test(name);
  return new CloudError(said, mayPass ? "transient" : "refused");
}

export type Filters = Readonly<Record<string, string | undefined>>;

export const filtersOf = (filters: Filters): Filter[] =>
  Object.entries(filters).flatMap(([Name, value]) => (value === undefined ? [] : [{ Name, Values: [value] }]));

interface PageRequest {
  Filters: Filter[];
  MaxResults: number;
  NextToken: string | undefined;
}

export class Aws {
  constructor(
    readonly settings: Settings,
    private readonly call: Caller,
    readonly ec2: EC2,
    readonly route53: Route53,
  ) {}

  send<T>(request: () => Promise<T>, passing?: RegExp): Promise<T> {
    return this.call(() => request().catch((error: SdkError) => Promise.reject(translate(error, passing))));
  }

  async change(
    request: () => Promise<unknown>,
    { passing, harmless }: Leniency = { passing: NOT_FOUND },
  ): Promise<void> {
    const lenient = (error: SdkError): unknown => harmless?.test(error.name) || Promise.reject(error);
    await this.send(() => request().catch(lenient), passing);
  }

  /** For a creation that takes no client token: each try looks first, in case an earlier one's answer was lost. */
  async once<T>(look: () => Promise<T | undefined>, make: () => Promise<T | undefined>): Promise<T> {
    const made = await this.call(
      async () =>
        (await look()) ??
        make().catch((error: SdkError) => Promise.reject(translate(error, /\.(NotFound|Duplicate)$/))),
    );
    if (made === undefined) throw new CloudError("AWS did not say what it made.");
    return made;
  }

  describe<Page extends { NextToken?: string }, T>(
    request: (input: PageRequest) => Promise<Page>,
    itemsOf: (page: Page) => T[] | undefined,
    filters: Filters,
  ): Promise<T[]> {
    return allPages(async (NextToken) => {
      const page = await this.send(() => request({ Filters: filtersOf(filters), MaxResults: PAGE_SIZE, NextToken }));
      return [itemsOf(page), page.NextToken];
    });
  }

  /** Where something new goes. */
  async zoneOf({ zone = this.settings.zone }: Address): Promise<string | undefined> {
    if (zone) return zone;
    const Filters = filtersOf({ "zone-type": "availability-zone" });
    const { AvailabilityZones: zones = [] } = await this.send(() => this.ec2.describeAvailabilityZones({ Filters }));
    return zones.map((one) => one.ZoneName).sort()[0];
  }
}

function credentialsOf({
  name,
  settings,
}: Connection<Settings>): { accessKeyId: string; secretAccessKey: string } | undefined {
  // Salt's word for the default credentials.
  const [id, key] = [settings.id, settings.key].map((one) =>
    one === "use-instance-role-credentials" ? undefined : one,
  );
  if (id && key) return { accessKeyId: id, secretAccessKey: key };
  if (id || key) throw new CloudError(`The provider '${name}' needs both 'id' and 'key', or neither.`);
  return undefined;
}

export async function connectAws(connection: Connection<Settings>): Promise<Aws> {
  const { settings, call } = connection;
  // The SDK otherwise warns, in every run, that its later releases will need a newer Node.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const sdk = await import("./aws.sdk.ts");
  const common = {
    ...{ credentials: credentialsOf(connection), profile: settings.aws_profile, endpoint: settings.endpoint },
    // The SDK's own repeats would pass the account's rate limit by.
    maxAttempts: 1,
    requestHandler: { connectionTimeout: 30_000, socketTimeout: 120_000 },
  };
  const ec2 = new sdk.EC2({ ...common, region: regionOf(settings) });
  // Route 53 is global: a region only tells it the partition.
  const region = await ec2.config.region().catch(() => "us-east-1");
  return new Aws(settings, call, ec2, new sdk.Route53({ ...common, region }));
}
