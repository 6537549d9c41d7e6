// All that others use of this folder. They reach it as `context.python()`, because Python calls back into them.
export { loadPython } from "./load.ts";
export { py } from "./render.ts";
