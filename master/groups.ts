import { minionOptionGroups } from "../minion/declared.ts";
import type { OptionGroup } from "../shared/config/config.ts";
import { optionGroups as own } from "./options.generated.ts";

/** The master runs functions and templates too, so it knows their options beside its own. */
export const optionGroups: readonly OptionGroup[] = [...own, ...minionOptionGroups];
