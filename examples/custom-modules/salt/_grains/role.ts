import { defineGrains } from "saltern";

export default defineGrains({
  summary: "A role from the minion's id: web1 is a web server.",
  collect: ({ config }) => ({ role: config.id.replace(/\d.*/, "") }),
});
