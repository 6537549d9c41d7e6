import { writeModuleIndexes } from "../../packaging/module-index.ts";

export const setup = writeModuleIndexes;
