// The account that a cloud proxy stands for.

import { proxySettings } from "../../../minion/entry.ts";
import { UserError } from "../../../shared/errors.ts";
import { type Context, perJob } from "../../../shared/functions/context.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Account, connect, openAccount } from "../accounts.ts";

async function open(context: Context): Promise<Account> {
  const { config } = context;
  const { type, settings } = await proxySettings(context);
  if (type !== "cloud") throw new UserError(`This needs the proxytype 'cloud', and this proxy's is '${type}'.`);
  const own = new Map([...settings].filter(([name]) => name !== "proxytype"));
  const provider = own.get("provider");
  if (own.size === 1 && provider) return openAccount(config, { provider: str(provider) });
  if (provider || !own.has("driver"))
    throw new UserError("A cloud proxy needs either a 'provider' and no more, or a 'driver' with its settings.");
  const account = await connect(config, { name: config.id, settings: own });
  const [unknown] = account.others.keys();
  if (unknown !== undefined) throw new UserError(`The driver '${account.driver}' has no setting '${str(unknown)}'.`);
  return account;
}

export const proxyAccount = perJob(open);
