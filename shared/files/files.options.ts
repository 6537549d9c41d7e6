import { OptionGroup } from "../config/config.ts";
import { flag, listOf, mapOf, oneOf, optional, text } from "../functions/args.ts";

export const fileOptions = new OptionGroup("File roots", ["master", "minion"], {
  file_roots: optional(
    mapOf(listOf(text()), "Each environment's folders. The first that holds a file serves it."),
    new Map([["base", ["/srv/salt", "/srv/spm/salt"]]]),
  ),
  fileserver_backend: optional(listOf(oneOf(["roots", "gitfs", "git"]), "Where files come from, in order."), ["roots"]),
  file_ignore_regex: optional(listOf(text(), "Files that match one of these regular expressions are not served."), []),
  file_ignore_glob: optional(listOf(text(), "Files that match one of these patterns are not served."), []),
  fileserver_followsymlinks: optional(
    flag("Unset: follow links that stay within the roots. True: follow all. False: do not list linked folders."),
  ),
  fileserver_ignoresymlinks: optional(flag("Leave symbolic links out of listings."), false),
});
