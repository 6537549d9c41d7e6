import { fnmatch } from "../../../../shared/values/fnmatch.ts";
import type { MinionKey } from "../../../keys/keys.ts";
import type { KeyAction } from "../../../keys/listing.ts";
import { HttpError } from "../../errors.ts";
import { type Handler, notFound, page } from "../handler.ts";

/** An id may have two keys. A blank sorts before all that an id holds. */
const placeOf = ({ id, fingerprint }: MinionKey): string => `${id} ${fingerprint}`;

export const listKeys: Handler<"listKeys"> = async ({
  principal,
  query: { match = "*", status, cursor = "", limit },
}) => {
  const all = (await principal.keys.list()).filter(({ id }) => fnmatch(id, match));
  const counts = { pending: 0, accepted: 0, rejected: 0, denied: 0 };
  for (const key of all) counts[key.status]++;
  const rest = all.filter((key) => key.status === (status ?? key.status) && placeOf(key) > cursor);
  const { items, next } = page(
    rest.sort((a, b) => (placeOf(a) < placeOf(b) ? -1 : 1)),
    limit,
    placeOf,
  );
  return {
    items: items.map(({ id, status, fingerprint, address, since }) => ({ id, status, fingerprint, address, since })),
    next,
    counts,
  };
};

const changing =
  (action: KeyAction): Handler<`${KeyAction}Key`> =>
  async ({ principal, body: { id, fingerprint } }) => {
    const own = (await principal.keys.list()).filter((key) => key.id === id);
    if (!own.length) throw notFound("key of", id);
    const key = own.find((one) => one.fingerprint === fingerprint);
    if (!key)
      throw new HttpError(409, `The key of '${id}' has another fingerprint. Nothing was changed: look at it again.`);
    if (key.status === "denied" && action !== "delete") {
      throw new HttpError(
        409,
        `This key was denied, as '${id}' had another. Delete both, and the minion offers it again.`,
      );
    }
    await principal.keys.change(action, [key]);
    return {};
  };

export const acceptKey = changing("accept");
export const rejectKey = changing("reject");
export const deleteKey = changing("delete");
