// The daemon's half of `master api-tokens`, `master sessions` and `master audit`.
import * as v from "valibot";
import { UserError } from "../../shared/errors.ts";
import { listSchema, valueSchema } from "../../shared/protocol/methods.ts";
import { repr } from "../../shared/values/repr.ts";
import { defineControl } from "../control/method.ts";
import { accessOf } from "./access.ts";
import { type Held, hasExpired } from "./secrets.ts";
import { checkList, isCalled } from "./users.ts";

const LONGEST_SECONDS = 10 * 366 * 86_400;

const [user, kind] = [v.string(), v.picklist(["session", "token"])];

export type Listed = Omit<Held, "hash">;

const listed = ({ hash: _, ...rest }: Held): Listed => rest;

export const createToken = defineControl({
  summary: "Make an API token. Without `seconds` it never expires.",
  args: v.object({ label: v.string(), perms: listSchema(valueSchema), seconds: v.optional(v.number()), user }),
  async run({ label, perms, seconds, user }, master): Promise<Listed & { token: string }> {
    if (!/^\w[\w.-]{0,63}$/.test(label)) {
      throw new UserError("A token's name has up to 64 letters, digits, dots, dashes and underscores.");
    }
    if (seconds !== undefined && !(seconds > 0 && seconds <= LONGEST_SECONDS)) {
      throw new UserError("A token's lifetime must be above 0, and at most ten years.");
    }
    if (!perms.length) throw new UserError("A token needs some permission.");
    checkList(master.config, perms);
    const access = accessOf(master);
    const holder = { name: `token:${label}`, eauth: "token", groups: [], perms, origin: user };
    const [token, held] = await access.secrets.issue("token", holder, seconds, label);
    await access.audit({
      user,
      address: "local",
      action: "token",
      what: `${label} ${repr([...perms])}`,
      allowed: true,
    });
    return { ...listed(held), token };
  },
});

export const list = defineControl({
  summary: "The open sessions, or all API tokens.",
  args: v.object({ kind }),
  run: async ({ kind }, master) =>
    (await accessOf(master).secrets.list(kind)).filter((one) => kind === "token" || !hasExpired(one)).map(listed),
});

export const revoke = defineControl({
  summary: "End the API token of a name, or all sessions of a user, and say how many there were.",
  args: v.object({ kind, name: v.string(), user }),
  async run({ kind, name, user }, master): Promise<number> {
    const access = accessOf(master);
    const ended = (await access.secrets.list(kind)).filter((one) =>
      one.label === undefined ? isCalled(one, name) : one.label === name,
    );
    await Promise.all(ended.map(({ hash }) => access.revoke(kind, hash)));
    if (ended.length)
      await access.audit({ user, address: "local", action: "revoke", what: `${kind} ${name}`, allowed: true });
    return ended.length;
  },
});

export const audit = defineControl({
  summary: "The latest entries of the audit log, oldest first.",
  args: v.object({
    limit: v.pipe(v.number(), v.integer(), v.minValue(1)),
    user: v.optional(user),
    since: v.optional(v.number()),
    refused: v.optional(v.boolean()),
  }),
  run: (query, master) => accessOf(master).log.list(query),
});
