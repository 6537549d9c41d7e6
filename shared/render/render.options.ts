import { OptionGroup } from "../config/config.ts";
import { dict, flag, listOf, number, optional, text } from "../functions/args.ts";

export const renderOptions = new OptionGroup("Rendering", ["master", "minion"], {
  renderer: optional(text("The renderers for a file with no `#!` line."), "jinja|yaml"),
  renderer_whitelist: optional(listOf(text("If set, the only renderers that files may use.")), []),
  renderer_blacklist: optional(listOf(text("Renderers that files may not use.")), []),
  jinja_env: optional(dict("Jinja's settings, such as `trim_blocks`, for templates that are not SLS files.")),
  jinja_sls_env: optional(dict("Jinja's settings for SLS files.")),
  jinja_trim_blocks: optional(flag("Sets `trim_blocks` for all templates."), false),
  jinja_lstrip_blocks: optional(flag("Sets `lstrip_blocks` for all templates."), false),
  allow_undefined: optional(flag("An undefined variable is empty, and no error."), false),
});

export const secretOptions = new OptionGroup("Encrypted values", ["master", "minion"], {
  gpg_keydir: optional(text("The GnuPG home with the private keys. Default: `gpgkeys` in the configuration folder.")),
  gpg_decrypt_must_succeed: optional(flag("If False, a message that cannot be decrypted is left as it is."), true),
  gpg_cache: optional(flag("Keep decrypted messages in the memory of the process that renders."), false),
  gpg_cache_ttl: optional(number("For how many seconds they are kept."), 86400),
  "nacl.config": optional({
    ...dict("Defaults for `box_type`, `sk`, `sk_file`, `pk` and `pk_file` of the nacl renderer and functions."),
    secret: true,
  }),
});
