import { OptionGroup } from "../../shared/config/config.ts";
import { dict, flag, integer, number, optional, secret, text } from "../../shared/functions/args.ts";

export const accessOptions = new OptionGroup("Users and permissions", ["master"], {
  external_auth: optional(dict("For `file`, `pam` and `ldap`: each user or `group%` with its permissions."), new Map()),
  permissive_acl: optional(flag("The permissions of `*` also go to users who have an entry of their own."), false),
  narrow_targets: optional(
    flag("A limited user's `*` means their own minions, and is not refused. SaltGUI's pages ask for `*`."),
    false,
  ),
  token_expire: optional(number("Seconds that a session lasts."), 43_200),
  keep_audit_seconds: optional(number("How long the audit log is kept; 0 for ever. By default 90 days."), 7_776_000),
  "auth.pam.service": optional(text("The PAM service that checks passwords."), "login"),
  "auth.pam.python": optional(text("The Python 3 that calls PAM. By default the system's.")),
});

export const ldapOptions = new OptionGroup("LDAP", ["master"], {
  "auth.ldap.server": optional(text("The directory's host."), "localhost"),
  "auth.ldap.port": optional(integer("Its port."), 389),
  "auth.ldap.tls": optional(flag("Speak TLS from the start."), false),
  "auth.ldap.uri": optional(text("An `ldap://` or `ldaps://` address, in place of those three.")),
  "auth.ldap.starttls": optional(flag("Change to TLS before anything is sent."), false),
  "auth.ldap.no_verify": optional(flag("Take any certificate."), false),
  "auth.ldap.basedn": optional(text("Where searches start."), ""),
  "auth.ldap.scope": optional(integer("How deep users are looked for: 0 the base, 1 one level, 2 all."), 2),
  "auth.ldap.binddn": optional(text("The user's DN, with `{{ username }}`; or with `bindpw`, the DN that searches.")),
  "auth.ldap.bindpw": optional(secret(text("The password of the DN that searches."))),
  "auth.ldap.anonymous": optional(flag("Without `bindpw`, search with no bind, and not as the user."), false),
  "auth.ldap.filter": optional(text("Finds a user's entry: `uid={{ username }}`.")),
  "auth.ldap.groupou": optional(text("The unit below `basedn` that holds the groups; empty for all of it."), "Groups"),
  "auth.ldap.groupclass": optional(text("The object class of a group."), "posixGroup"),
  "auth.ldap.accountattributename": optional(text("The attribute that holds a user's name."), "memberUid"),
  "auth.ldap.groupattribute": optional(text("The attribute of a user that lists their groups."), "memberOf"),
  "auth.ldap.activedirectory": optional(flag("A user's groups are those whose `member` is the user's DN."), false),
  "auth.ldap.persontype": optional(text("With `activedirectory`, the object class of a user."), "person"),
  "auth.ldap.freeipa": optional(flag("Find groups with `group_basedn` and `group_filter`."), false),
  "auth.ldap.group_basedn": optional(text("With `freeipa`, where the groups are.")),
  "auth.ldap.group_filter": optional(text("With `freeipa`, finds a user's groups. It may hold `{{ username }}`.")),
  "auth.ldap.auth_by_group_membership_only": optional(flag("Refused: it would let users in with no password."), false),
});
