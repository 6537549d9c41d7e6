import {
  type Arg,
  flag,
  integer,
  kind,
  optional,
  readAs,
  text,
  unsupported,
  words,
} from "../../../shared/functions/args.ts";
import { absolutePath } from "../file/paths.ts";

const matching = (type: string, pattern: RegExp): ((doc?: string) => Arg<string>) =>
  kind(type, (value) => {
    const written = readAs(text(), value);
    return written !== undefined && pattern.test(written) ? written : undefined;
  });

/** Never an option, and never more than one field of the files. */
export const accountName = matching(
  "a name with no colon or comma, that does not start with a dash",
  /^[^\n:,-][^\n:,]*$/,
);
export const field = matching("one line with no colon", /^[^\n:]*$/);
const gecosPart = matching("one line with no colon or comma", /^[^\n:,]*$/);

export const userName = accountName("The user.");
export const groupName = accountName("The group.");
export const root = optional(absolutePath("Work on the system whose files are in this folder."));

/** Templates often write an empty text for a number that they do not have. */
export const numberOrBlank = kind("a whole number", (value) => (value === "" ? "" : readAs(integer(), value)));

export const gecosArguments = {
  fullname: optional(gecosPart("The full name.")),
  roomnumber: optional(gecosPart("The room.")),
  workphone: optional(gecosPart("The telephone number at work.")),
  homephone: optional(gecosPart("The telephone number at home.")),
  other: optional(field("The rest of the comment field.")),
};

export const newUserArguments = {
  name: userName,
  uid: optional(numberOrBlank("The user's number. Default: the next free one.")),
  gid: optional(field("The primary group, by name or number.")),
  groups: optional(words("The other groups.")),
  home: optional(field("The home folder.")),
  shell: optional(field("The login shell.")),
  unique: optional(flag("Refuse a `uid` that another user has."), true),
  system: optional(flag("Number a new user as a system account."), false),
  ...gecosArguments,
  createhome: optional(flag("Make the home folder."), true),
  loginclass: unsupported("it is for the BSDs."),
  nologinit: optional(flag("Keep a new user out of the lastlog and faillog files."), false),
  root,
  usergroup: optional(flag("Whether the primary group is one with the user's name. Default: as login.defs says.")),
};
