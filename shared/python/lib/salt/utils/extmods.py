from saltern import dunders


def sync(opts, form, saltenv=None, extmod_whitelist=None, extmod_blacklist=None):
    """Gives the names of what changed, and whether anything did."""
    sync_kind = (dunders.runners if opts.get("__role") == "master" else dunders.salt)["saltutil.sync_" + form]
    changed = sync_kind(saltenv=saltenv or "base", extmod_whitelist=extmod_whitelist, extmod_blacklist=extmod_blacklist)
    return changed, bool(changed)
