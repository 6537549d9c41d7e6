import { change, defineState, type Report } from "../../../shared/functions/state.ts";
import { statOf } from "../file/paths.ts";
import { planFile } from "../file/place.ts";
import {
  certArguments,
  certbotArguments,
  describe,
  isDue,
  keyFile,
  keyPermissions,
  liveCertificate,
  NOTES,
  request,
} from "./certbot.ts";

export const cert = defineState({
  summary: "Keep a certificate from an ACME server such as Let's Encrypt, and agree to that server's terms.",
  notes: NOTES,
  args: certArguments,
  async plan(args, context) {
    const name = args.certname ?? args.name;
    const [current, key] = [await liveCertificate(context, name), await keyFile(context, args)];
    certbotArguments(args);
    if (current && !isDue(current, args) && statOf(key)) {
      const plan = await planFile(key, undefined, keyPermissions(args), context);
      return plan.kind === "unchanged" ? { ...plan, comment: `Certificate ${name} is not due for renewal` } : plan;
    }
    const done = current ? "renewed" : "obtained";
    const apply = async (): Promise<Report> => {
      const made = await request(context, args, current !== undefined);
      if (made.fingerprint256 === current?.fingerprint256) {
        return { result: false, changes: {}, comment: `certbot ended well, but did not renew ${name}` };
      }
      return {
        changes: { old: current && describe(current), new: describe(made) },
        comment: `Certificate ${name} was ${done}`,
      };
    };
    return change(
      { old: "current certificate", new: "new certificate" },
      apply,
      `Certificate ${name} would be ${done}`,
    );
  },
});
