// The arguments of `nodes.*`, which are both runners and functions for the master's templates.
import { anyValue, flag, integer, listOf, mapOf, optional, text, words } from "./args.ts";

const CHOOSING = {
  tgt_type: optional(text("How `tgt` is read."), "compound"),
  prefer: optional(
    listOf(text(), "Compound targets, the best first. A node that matches none comes last; ties go by id."),
    [],
  ),
  exclude: optional(words("Ids never to choose."), []),
  busy: optional(text("A compound target for more nodes that count as busy.")),
};

const BUSY =
  "A node is busy while a state run is under way on it, or while it has a true grain whose name ends in `_in_progress`.";

export const SELECT = {
  summary: "Choose nodes by a target and ordered preferences, never one that is busy or does not answer a ping.",
  notes: BUSY,
  effect: "reads",
  args: {
    tgt: anyValue("The nodes to choose from."),
    count: optional(integer("How many. Too few is an error. Default: all that are fit, the best first.")),
    ...CHOOSING,
  },
} as const;

export const REPLACEMENT = {
  summary: "Say which node takes over which roles when one is removed, as `{replacement: ID or None, roles: [...]}`.",
  notes:
    "It changes nothing. A role is taken over if too few of its other holders are reachable and not busy; " +
    `when no node fits, it fails and says why each did not. ${BUSY}`,
  effect: "reads",
  args: {
    node: text("The node that is to go."),
    minimum: optional(
      mapOf(integer(), "How many nodes each role needs. A role that is not listed needs 1."),
      new Map(),
    ),
    tgt: optional(anyValue("The nodes that may replace it."), "*"),
    ...CHOOSING,
    replacement: optional(text("Check this node, and give it every role of the old one that it lacks.")),
    unassigned: optional(flag("Allow a node that has no role."), false),
    grain: optional(text("The grain that holds the roles."), "roles"),
  },
} as const;
