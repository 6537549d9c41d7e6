import { flag, integer, optional, text, words } from "../../../shared/functions/args.ts";
import type { FunctionDefinition } from "../../../shared/functions/function.ts";
import { accountName, field, gecosArguments, userName as name, newUserArguments, root } from "./arguments.ts";
import { type Gecos, when } from "./database.ts";
import { changing, each, reading } from "./define.ts";
import { addUser, gecosText, removeUser } from "./users.ts";

const refresh = optional(flag("Nothing is cached, so the answer is always fresh."), false);

export const info = reading(
  "A user's entry and groups, or an empty mapping if there is no such user.",
  { name: text("The user."), root },
  async (accounts, args) => (/^[^-]/.test(args.name) && (await accounts.user(args.name))) || {},
);

export const getent = reading("Every user's entry.", { refresh, root }, async (accounts) =>
  each(await accounts.names("passwd"), (one) => accounts.user(one)),
);

export const list_users = reading("List the users.", { root }, async (accounts) =>
  (await accounts.names("passwd")).sort(),
);

export const list_groups = reading(
  "List a user's groups.",
  { name },
  async (accounts, args) => (await accounts.user(args.name))?.groups ?? [],
);

export const primary_group = reading(
  "The name of a user's primary group.",
  { name },
  async (accounts, args) => (await accounts.group((await accounts.existingUser(args.name)).gid))?.name,
);

export const add = changing("Add a user.", newUserArguments, addUser);

const remove = changing(
  "Remove a user.",
  {
    name,
    remove: optional(flag("Remove their home and mail too."), false),
    force: optional(flag("Remove them even while they are logged in."), false),
    root,
  },
  (accounts, args) => removeUser(accounts, args.name, args.remove, args.force),
);

export const rename = changing(
  "Rename a user.",
  { name, new_name: accountName("The new name."), root },
  (accounts, args) => accounts.run(["usermod", "-l", args.new_name, args.name]),
);

export const chuid = changing(
  "Change a user's number.",
  { name, uid: integer("The number."), root },
  (accounts, args) => accounts.run(["usermod", "-u", String(args.uid), args.name]),
);

export const chgid = changing(
  "Change a user's primary group.",
  { name, gid: field("Its name or number."), root },
  (accounts, args) => accounts.run(["usermod", "-g", args.gid, args.name]),
);

export const chshell = changing(
  "Change a user's login shell.",
  { name, shell: field("The shell."), root },
  (accounts, args) => accounts.run(["usermod", "-s", args.shell, args.name]),
);

export const chhome = changing(
  "Change a user's home.",
  { name, home: field("The folder."), persist: optional(flag("Move the old home there."), false), root },
  (accounts, args) => accounts.run(["usermod", "-d", args.home, ...when(args.persist, "-m"), args.name]),
);

export const chgroups = changing(
  "Set a user's other groups.",
  { name, groups: words("The groups."), append: optional(flag("Keep those that the user is in."), false), root },
  (accounts, args) => accounts.run(["usermod", ...when(args.append, "-a"), "-G", args.groups.join(","), args.name]),
);

const commenting = (part: keyof Gecos): FunctionDefinition =>
  changing(
    `Change the \`${part}\` part of a user's comment field.`,
    { name, [part]: { ...gecosArguments[part], role: "required" }, root },
    async (accounts, args) => {
      const user = await accounts.existingUser(args.name);
      await accounts.run(["usermod", "-c", gecosText({ [part]: args[part] }, user), user.name]);
    },
  );

export const chfullname = commenting("fullname");
export const chroomnumber = commenting("roomnumber");
export const chworkphone = commenting("workphone");
export const chhomephone = commenting("homephone");
export const chother = commenting("other");

export { remove as delete };
