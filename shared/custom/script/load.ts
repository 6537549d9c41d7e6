import { UserError } from "../../errors.ts";
import type { Load } from "../language.ts";

export const loadScript: Load = async ({ file }) => {
  throw new UserError("Modules in TypeScript are not supported yet.", { file });
};
