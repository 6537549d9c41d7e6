import type { Target } from "../../shared/functions/fleet.ts";
import type { KeyStatus } from "../../shared/protocol/messages.ts";
import type { Candidate } from "../../shared/targeting/target.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { Labels } from "./labels.ts";

export interface MinionKey {
  readonly id: string;
  readonly status: KeyStatus;
  /** Ed25519, raw, in base64. */
  readonly publicKey: string;
  readonly fingerprint: string;
  /** Where it was first offered from; empty if an operator added it. */
  readonly address: string;
  /** When it got its status, in ms since the epoch. */
  readonly since: number;
  /** Only an accepted key has any. They outlast its rotation, and go when it is deleted or replaced. */
  readonly labels: Labels;
}

export interface Addition {
  readonly labels?: Labels;
  /** Whether it may take the place of an accepted key. */
  readonly replace?: boolean;
}

/** An id has one key that is pending, accepted or rejected, and may have a denied one beside it. */
export interface Keys {
  /** Sorted by id. */
  list(): Promise<MinionKey[]>;
  /** Each takes keys from `list`, passes over any that is gone, and gives those it changed. */
  accept(keys: readonly MinionKey[]): Promise<MinionKey[]>;
  /** When these two return, the minion's links are closed and its cached data is gone. */
  reject(keys: readonly MinionKey[]): Promise<MinionKey[]>;
  delete(keys: readonly MinionKey[]): Promise<MinionKey[]>;
  /** Sets and removes labels of accepted keys. */
  label(keys: readonly MinionKey[], set: Labels, remove: readonly string[]): Promise<MinionKey[]>;
  /** Accepts a key that no minion need have offered. */
  add(id: string, publicKey: Uint8Array, options?: Addition): Promise<MinionKey>;
}

/** One start of a minion's daemon, or one boot of its machine. */
export interface Incarnation {
  readonly id: string;
  /** When it took the place of an earlier one, in ms since the epoch. */
  readonly replaced?: number;
}

export interface KnownMinion {
  readonly id: string;
  /** As cached, and not to be changed. Absent until it has joined. */
  readonly grains?: Dict;
  readonly pillar?: Dict;
  readonly labels: Labels;
  /** Whether it can be sent jobs now. */
  readonly connected: boolean;
  /** Of its link, while it is connected. */
  readonly address?: string;
  /** The member of the cluster that has its link, if that is another. */
  readonly via?: string;
  readonly process?: Incarnation;
  readonly boot?: Incarnation;
}

/** The minions whose keys are accepted. */
export interface Minions {
  /** Sorted by id. */
  list(): Promise<KnownMinion[]>;
  get(id: string): Promise<KnownMinion | undefined>;
  /** The ids that a target names, sorted. `asker` is the minion that gave it, if one did. */
  resolve(target: Target, asker?: string): Promise<string[]>;
  /** The same, among these alone. */
  select(target: Target, candidates: readonly Candidate[], asker?: string): Promise<string[]>;
  /** Drops cached data. It comes back when the minion next refreshes it or joins. */
  clear(ids: readonly string[], what: readonly ("grains" | "pillar")[]): Promise<void>;
}
