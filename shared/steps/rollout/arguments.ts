import { UserError } from "../../errors.ts";
import {
  type ArgTable,
  anyValue,
  type Bound,
  dict,
  flag,
  integer,
  kind,
  mapOf,
  number,
  oneOf,
  optional,
  readAs,
  secret,
  text,
  words,
} from "../../functions/args.ts";
import { bind } from "../../functions/bind.ts";
import { type Dict, isDict, toDict } from "../../values/value.ts";
import { countOrShare, TARGET_ARGS } from "../on-minions.ts";
import { WHAT_TO_APPLY } from "../state-call.ts";
import { floor } from "./room.ts";

const BALANCER = {
  type: optional(oneOf(["haproxy"]), "haproxy"),
  ...TARGET_ARGS,
  backend: text(),
  servers: optional(mapOf(text())),
  socket: optional(text()),
};

const FUNCTION = { function: optional(text()), arg: optional(anyValue()), kwarg: optional(dict()) };

const CHECK = {
  url: optional(text()),
  status: optional(integer(), 200),
  match: optional(text()),
  sls: optional(words()),
  ...FUNCTION,
  wait_for: optional(number(), 60),
  interval: optional(number(), 1),
};

const NOTIFY = { ...FUNCTION, function: text(), when: optional(oneOf(["failure", "always"]), "failure") };

const statesOrMapping = kind<Dict>("SLS names, or a mapping", (value) => {
  const sls = isDict(value) ? undefined : readAs(words(), value);
  return isDict(value) ? value : sls && toDict({ sls });
});

export const ROLLOUT_ARGS = {
  name: text("A name for the rollout."),
  ...TARGET_ARGS,
  balancer: dict(
    "`tgt` and `tgt_type` of the HAProxy minions, and the `backend`. Optional: `servers`, from minion id to server " +
      "name where they differ, and `socket`.",
  ),
  ...WHAT_TO_APPLY,
  queue: optional(flag("Wait for a state run that is under way on a node, in place of failing."), true),
  check: optional(
    secret(
      dict(
        "How a node is checked, on the node: a `url` (with `status`, default 200, and `match`), a `function` (with " +
          "`arg` and `kwarg`), or `sls`. It is tried every `interval` (1) seconds for `wait_for` (60). In `url`, " +
          "`{id}` is the node's id and `{grains.NAME}` one of its grains.",
      ),
    ),
  ),
  canary: optional(
    floor("How many nodes go first, alone. If one fails the rollout stops, whatever the budget. Default 1."),
  ),
  batch: optional(countOrShare("How many nodes go at once after that. Default 1.")),
  min_available: optional(floor("How many of the backend's servers must stay up, on every balancer. Default 1.")),
  max_failures: optional(floor("The failure budget: how many nodes may fail before the rollout stops. Default 0.")),
  rollback: optional(
    secret(
      statesOrMapping("What to apply on a node that failed: SLS names, or a mapping of `sls`, `pillar` and so on."),
    ),
  ),
  notify: optional(
    secret(
      dict(
        "A `function` (with `arg` and `kwarg`) that the master calls with the outcome as `message`, such as " +
          "slack.post_message. `when` is `failure`, the default, or `always`.",
      ),
    ),
  ),
  lock: optional(text("A lock to hold meanwhile, beside that of its backend.")),
  drain_timeout: optional(number("Seconds to wait for a node's sessions to end."), 300),
  up_timeout: optional(
    number("Seconds to wait for the balancers to see a node as up, or for room above min_available."),
    120,
  ),
  timeout: optional(number("Seconds to wait for a minion that is away.")),
};

/** What each of the nested mappings takes. */
export const NESTED_ARGS = { balancer: BALANCER, check: CHECK, rollback: WHAT_TO_APPLY, notify: NOTIFY };

type Written = Bound<typeof ROLLOUT_ARGS>;

export type BalancerSettings = Bound<typeof BALANCER>;
export type CheckSettings = Bound<typeof CHECK>;

export type Settings = Omit<Written, "balancer" | "check" | "rollback" | "notify"> & {
  readonly balancer: BalancerSettings;
  readonly check?: CheckSettings;
  readonly rollback?: Bound<typeof WHAT_TO_APPLY>;
  readonly notify?: Bound<typeof NOTIFY>;
};

const appliesNothing = ({ highstate, top, sls }: Bound<typeof WHAT_TO_APPLY>): boolean =>
  !highstate && !top && !sls.length;

/** Checks the nested mappings too, so that a slip in the rollback shows before any node needs it. */
export function settingsOf(args: Written): Settings {
  const nested = <Table extends ArgTable>(name: string, table: Table, given: Dict): Bound<Table> =>
    bind(name, { args: table }, [], given);
  const check = args.check && nested("check", CHECK, args.check);
  const rollback = args.rollback && nested("rollback", WHAT_TO_APPLY, args.rollback);
  if (appliesNothing(args)) throw new UserError("Nothing to apply: give sls, top or highstate.");
  if (rollback && appliesNothing(rollback)) throw new UserError("rollback: give sls, top or highstate.");
  if (check && [check.url, check.function, check.sls].filter(Boolean).length !== 1) {
    throw new UserError("check: give one of url, function and sls.");
  }
  return {
    ...args,
    balancer: nested("balancer", BALANCER, args.balancer),
    check,
    rollback: rollback && {
      ...rollback,
      saltenv: rollback.saltenv ?? args.saltenv,
      pillarenv: rollback.pillarenv ?? args.pillarenv,
    },
    notify: args.notify && nested("notify", NOTIFY, args.notify),
  };
}
