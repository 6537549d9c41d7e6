import fs from "node:fs";
import { defineBeacon, optional, text } from "saltern";

export default defineBeacon({
  summary: "Report for as long as logins are shut.",
  args: { file: optional(text("The file that shuts them."), "/etc/nologin") },
  poll: ({ file }) => (fs.existsSync(file) ? [{ tag: "shut", why: fs.readFileSync(file, "utf8") }] : []),
});
