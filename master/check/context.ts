import { customCatalogue } from "../../shared/custom/catalogue.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import * as modules from "../modules.generated.ts";
import type { CheckContext } from "./subject.ts";

export const forChecking = (context: WritingContext): CheckContext => ({
  ...context,
  runners: customCatalogue("runners", context, () => context, new Catalogue("runner", modules.runners)),
  wheels: new Catalogue("wheel function", modules.wheels),
});
