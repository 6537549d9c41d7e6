import { renderSubject, type Subject } from "../../master/check/subject.ts";
import * as modules from "../../master/modules.generated.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { type TestSite, testContext } from "./context.ts";

/** The text of `main.sls` as `master lint` and `master graph` see it. */
export function testSubject(main: string, site: TestSite = {}): Promise<Subject> {
  const context = testContext({ ...site, files: { "main.sls": main, ...site.files } });
  return renderSubject(
    {
      ...context,
      runners: new Catalogue("runner", modules.runners),
      wheels: new Catalogue("wheel function", modules.wheels),
    },
    { mods: ["main"] },
  );
}
