import { UserError } from "../../../../shared/errors.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import { managerOf } from "../system.ts";
import { aptRepositories } from "./apt.ts";
import type { Repositories } from "./arguments.ts";
import { rpmRepositories } from "./rpm.ts";

export function repositoriesOf(context: Context): Repositories {
  const { name } = managerOf(context);
  if (name === "apk")
    throw new UserError("apk's repositories are the lines of /etc/apk/repositories. Manage that file.");
  return name === "apt" ? aptRepositories : rpmRepositories;
}
