import { customCatalogue } from "../../shared/custom/catalogue.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import type { Modules } from "../worker/task.ts";
import type { CheckContext } from "./subject.ts";

export const forChecking = (context: WritingContext, modules: Modules): CheckContext => ({
  ...context,
  runners: customCatalogue("runners", context, () => context, new Catalogue("runner", modules.runners)),
  wheels: new Catalogue("wheel function", modules.wheels),
});
