export { orchestrate } from "./orchestrations.ts";
