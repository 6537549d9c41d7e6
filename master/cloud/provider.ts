// What every cloud back end offers. A provider is the truth about what exists: it keeps no state of ours but labels.
// It only translates. Comparing, ordering, ownership and the user's consent to deletion are the states' business.
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import type { ArgTable, Bound } from "../../shared/functions/args.ts";
import type { Dict } from "../../shared/values/value.ts";

/** The fields of each kind. One that is undefined in what is wanted is the provider's choice, and is never compared. */
export interface Specs {
  network: {
    /** A normalised IPv4 range, such as `10.0.0.0/8`. */
    readonly addresses?: string;
  };
  /** Lets traffic in. What no firewall lets in is blocked. */
  firewall: {
    readonly network: string;
    /** Normalised ranges. */
    readonly source_ranges: readonly string[];
    readonly source_tags: readonly string[];
    /** As `formatRule` in rules.ts writes them, one port or range each: `tcp:80`, `udp:0-65535`, `icmp`, `all`. */
    readonly rules: readonly string[];
    /** The instances that it covers. None means all of the network's. */
    readonly target_tags: readonly string[];
  };
  disk: {
    /** In gigabytes. */
    readonly size?: number;
    /** `ssd`, `standard`, or a name of the provider's. */
    readonly type?: string;
    readonly image?: string;
  };
  instance: {
    /** The machine type. */
    readonly type?: string;
    readonly image?: string;
    readonly network?: string;
    /** The words that firewalls choose instances by. */
    readonly tags?: readonly string[];
    /** The boot disk's name. */
    readonly disk_name?: string;
    readonly disk_size?: number;
    /** Whether the boot disk goes with the instance. */
    readonly delete_disk?: boolean;
    /** Further disks to attach, by name. Deleting the instance leaves them. */
    readonly disks?: readonly string[];
  };
  dns: {
    /** Addresses, or a host name with no dot at its end. */
    readonly values: readonly string[];
    readonly ttl?: number;
  };
}

export type Kind = keyof Specs;
export type Field<K extends Kind> = keyof Specs[K] & string;

/** What a reference can name, beside `id` and `name`. `ip` is the external address. */
export const OUTPUTS = {
  network: ["addresses", "gateway"],
  firewall: [],
  disk: ["size"],
  instance: ["ip", "private_ip"],
  dns: ["fqdn"],
} as const satisfies Record<Kind, readonly string[]>;

export type Labels = Readonly<Record<string, string>>;

/** On all that we make. Where a kind has no labels, the provider keeps them elsewhere: a description, a TXT record. */
export const OWNER_LABEL = "saltern-owner";
/** On an instance that was given a join token. */
export const MINION_LABEL = "saltern-minion";

export interface Address {
  /** A DNS record's is as the user wrote it: relative to its zone, or whole. */
  readonly name: string;
  /** Where a disk or instance is, or a record's DNS zone. Undefined means the account's default. */
  readonly zone?: string;
  /** A DNS record's type, in capitals. */
  readonly type?: string;
}

export interface Found<K extends Kind = Kind> {
  readonly id: string;
  readonly address: Address;
  /** Lists may be in any order. */
  readonly spec: Specs[K];
  readonly labels: Labels;
  readonly outputs: { readonly [Name in (typeof OUTPUTS)[K][number]]?: string | number };
  /** The provider's own word for an instance's condition, in lower case, such as `running`. */
  readonly status?: string;
  /** Its creation was cut off or is still under way. `create` is called again, and finishes it. */
  readonly unfinished?: boolean;
}

/** How a new instance's minion finds its master. */
export interface Enrolment {
  /** A shell script for the instance's start-up data. It holds a join token, so it is a secret. */
  readonly script: string;
  /** The same as a minion's options, for a provider that starts the minion itself. */
  readonly options: Dict;
  readonly token: string;
}

export interface Creation<K extends Kind> {
  readonly address: Address;
  readonly spec: Specs[K];
  readonly labels: Labels;
  /** A UUID, the same in every repeat of this creation: Google's `requestId`, AWS's client token. */
  readonly token: string;
  readonly enrolment?: Enrolment;
  /** An instance's further settings, which only its driver knows. It refuses by name those that it does not take. */
  readonly options?: Dict;
}

/** Every method waits until its work is done, and sends each request through the account's `call`. */
export interface Resources<K extends Kind> {
  /** The fields that cannot change in place. A difference in any other is an update. */
  readonly replaces: readonly Field<K>[];
  /** What is wanted in the words that `find` answers in, such as an image for its alias. It only reads. */
  normalise?(wanted: Specs[K], found: Found<K> | undefined): Specs[K] | Promise<Specs[K]>;
  find(address: Address): Promise<Found<K> | undefined>;
  /** All that carry `OWNER_LABEL`, with any value. */
  list(): Promise<Found<K>[]>;
  create(creation: Creation<K>): Promise<Found<K>>;
  update(found: Found<K>, wanted: Specs[K], changed: readonly Field<K>[]): Promise<Found<K>>;
  /** Makes these its labels, and no others. */
  label(found: Found<K>, labels: Labels): Promise<void>;
  /** One that is gone already is no error. */
  delete(found: Found<K>): Promise<void>;
}

export type Provider = { readonly [K in Kind]: Resources<K> } & {
  /** It starts minions itself, and runs no script. */
  readonly startsMinions?: boolean;
};

/** `throttled` and `transient` are tried again; `throttled` also slows the whole account down. */
export class CloudError extends UserError {
  constructor(
    message: string,
    readonly kind: "throttled" | "transient" | "refused" = "refused",
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

/** Makes one request within the account's rate limit, and repeats it while it fails in a way that may pass. */
export type Caller = <T>(request: () => Promise<T>) => Promise<T>;

export interface Connection<Settings> {
  /** The provider's name in the configuration. */
  readonly name: string;
  readonly settings: Settings;
  readonly call: Caller;
  readonly config: Config;
}

export interface Driver<Table extends ArgTable = ArgTable> {
  readonly summary: string;
  /** The settings of a provider with this driver, beside those that all have (accounts.ts). */
  readonly args: Table;
  readonly aliases?: Readonly<Record<string, string>>;
  /** The default of `rate_limit`. */
  readonly requestsPerSecond: number;
  /** What tells one account from another, so that two providers of one account share a rate limit. */
  account(settings: Bound<Table>): string;
  /** Import the SDK here, with `await import()`. */
  connect(connection: Connection<Bound<Table>>): Provider | Promise<Provider>;
}

/** Exported as `driver` from `NAME.drivers.ts` below master/cloud/, it is `driver: NAME`, loaded when first used. */
export const defineDriver = <const Table extends ArgTable>(driver: Driver<Table>): Driver<Table> => driver;
