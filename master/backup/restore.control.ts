import * as v from "valibot";
import { defineControl } from "../control/method.ts";
import { restoreRequest } from "./stand-aside.ts";

export const standAside = defineControl({
  summary: "Stop serving until the restore lock is free. There is no answer: the connection ends.",
  args: v.object({}),
  run(_, master) {
    restoreRequest(master).ask();
    return new Promise<void>(() => {});
  },
});
