// A resource as a state declares it, and how it differs from what the provider has.
import { UserError } from "../../shared/errors.ts";
import { type Context, perJob } from "../../shared/functions/context.ts";
import type { Dict } from "../../shared/values/value.ts";
import { type Account, type Choice, openAccount } from "./accounts.ts";
import type { Address, Field, Found, Kind, Labels, Resources, Specs } from "./provider.ts";

/** Which resource is meant. */
export interface Located<K extends Kind = Kind> {
  readonly kind: K;
  readonly choice: Choice;
  readonly address: Address;
}

/** The minion of a new instance. Its id is the instance's name. */
export interface WantedMinion {
  readonly options?: Dict;
  readonly grains?: Dict;
  readonly labels?: Map<string, string>;
  /** How long to wait until it is connected. Undefined means not at all. */
  readonly waitSeconds?: number;
}

export interface Wanted<K extends Kind = Kind> extends Located<K> {
  readonly spec: Specs[K];
  /** Labels of ours that hold a setting. */
  readonly labels?: Labels;
  /** The user's word that it may be replaced, though it holds data. */
  readonly allowReplace?: boolean;
  readonly minion?: WantedMinion;
  readonly options?: Dict;
  readonly warnings?: readonly string[];
}

/** On a disk: `true` if it goes with the instance that it is attached to. */
export const DISPOSABLE_LABEL = "saltern-disposable";

const openAccounts = perJob(() => new Map<string, Promise<Account>>());

const confinement = perJob((): { account?: Account } => ({}));

/** From now on the job reaches this account and no other, as a proxy's does. */
export function useOnly(context: Context, account: Account): void {
  confinement(context).account = account;
}

async function confirmChoice(account: Account, { provider, driver }: Choice): Promise<Account> {
  const other = [...(provider?.split(":") ?? []), driver].find(
    (word) => word && word !== account.name && word !== account.driver,
  );
  if (other)
    throw new UserError(`This proxy stands for '${account.name}' (${account.driver}), and not for '${other}'.`);
  return account;
}

export function accountOf(context: Context, choice: Choice): Promise<Account> {
  const { account: only } = confinement(context);
  if (only) return confirmChoice(only, choice);
  const [open, key] = [openAccounts(context), `${choice.driver} ${choice.provider}`];
  const account = open.get(key) ?? openAccount(context.config, choice);
  open.set(key, account);
  return account;
}

export const resourcesOf = <K extends Kind>({ provider }: Account, kind: K): Resources<K> =>
  provider[kind] as Resources<K>;

export const titleOf = ({ kind, address }: Located): string =>
  `${kind === "dns" ? `${address.type} record` : kind} ${address.name}`;

export const outputsOf = ({ id, address, outputs }: Found): Record<string, string | number | undefined> => ({
  id,
  name: address.name,
  ...outputs,
});

/** Lists are sets. */
const comparable = (value: unknown): string =>
  JSON.stringify(Array.isArray(value) ? [...new Set(value)].sort() : (value ?? null));

export function differences<K extends Kind>(wanted: Specs[K], actual: Specs[K]): Field<K>[] {
  return (Object.keys(wanted) as Field<K>[]).filter(
    (field) => wanted[field] !== undefined && comparable(wanted[field]) !== comparable(actual[field]),
  );
}
