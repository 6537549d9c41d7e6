// What a host may ask while it runs its job. Who it is comes from the roster, and never from what it sends.
import { UserError } from "../../shared/errors.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { type ResultMessage, TO_MASTER } from "../../shared/protocol/messages.ts";
import { serve } from "../../shared/protocol/methods.ts";
import type { Dispatch } from "../../shared/protocol/peer.ts";
import type { Dict, Value } from "../../shared/values/value.ts";
import { checkTag, wrapped } from "../bus/minion-tags.ts";
import { readChunk } from "../daemon/files.ts";
import { treeOptions } from "../daemon/tree-options.ts";
import { NO_LABELS } from "../keys/labels.ts";
import { asMinion } from "../worker/master.tasks.ts";

const { introduce: _introduce, reconcile: _reconcile, ...FROM_HOST } = TO_MASTER;

export function hostMethods(master: WritingContext, id: string, onResult: (result: ResultMessage) => void): Dispatch {
  const { files } = master;
  let claimed: Dict = new Map();
  function ask({ method }: { method: string }): Value {
    if (method === "state.options") return treeOptions(master.config);
    throw new UserError(`'${method}' is for minions that have a key, and this host is reached over SSH.`);
  }
  return serve(FROM_HOST, {
    result: onResult,
    // Labels belong to a key, and this host has none.
    labels: () => NO_LABELS,
    grains({ grains }) {
      claimed = grains;
    },
    async pillar({ grains = claimed, inForce: _inForce, ...request }) {
      const { compilePillar } = await import("../../shared/pillar/compile.ts");
      return compilePillar(asMinion(master, { id, grains, labels: NO_LABELS }), request);
    },
    "file.environments": () => files.environments(),
    "file.list": ({ saltenv, folder }) => files.list(saltenv, folder),
    "file.stat": ({ path, saltenv }) => files.stat(path, saltenv),
    "file.read": (params) => readChunk(files, params),
    event({ tag, data }) {
      checkTag(id, tag, master);
      return master.fireEvent(tag, wrapped(id, tag, data));
    },
    ask,
    askRepeatably: ask,
  });
}
