"""Salt's loaders give what is loaded already. Only the matchers look at the options that they are given."""
import functools

from saltern import channel, dunders

TARGET_TYPES = "compound glob grain grain_pcre ipcidr list nodegroup pcre pillar pillar_exact pillar_pcre".split()


def _giving(loaded):
    return lambda opts, *args, **kwargs: loaded


minion_mods = _giving(dunders.salt)
states = _giving(dunders.states)
runner = _giving(dunders.runners)
utils = _giving(dunders.utils)


def grains(opts, *args, **kwargs):
    return dunders.grains.copy()


def render(opts, functions=None, **kwargs):
    def renderer(name, data, saltenv="base", sls="", **variables):
        text = data.read() if hasattr(data, "read") else data
        return dunders.salt["slsutil.renderer"](None, text, name, saltenv, sls, **variables)

    return {name: functools.partial(renderer, name) for name in ("gpg", "jinja", "json", "nacl", "py", "yaml")}


def matchers(opts, context=None):
    def match(kind, tgt, delimiter=":", opts=None, minion_id=None, nodegroups=None, defaults=opts):
        known = opts or defaults
        candidate = minion_id or known.get("minion_id") or known["id"], known.get("grains"), known.get("pillar")
        return channel.ask("match", tgt, kind, delimiter, nodegroups or known.get("nodegroups"), *candidate)

    def matcher(kind):
        if kind.startswith(("grain", "pillar")):
            return functools.partial(match, kind)
        if kind == "nodegroup":
            return lambda tgt, nodegroups=None, opts=None, minion_id=None: match(
                kind, tgt, ":", opts, minion_id, nodegroups
            )
        return lambda tgt, opts=None, minion_id=None: match(kind, tgt, ":", opts, minion_id)

    def confirm_top(tgt, data, nodegroups=None):
        kinds = [item["match"] for item in data if isinstance(item, dict) and "match" in item]
        return match(kinds[-1] if kinds else "compound", tgt, nodegroups=nodegroups)

    found = {"%s_match.match" % kind: matcher(kind) for kind in TARGET_TYPES}
    found["confirm_top.confirm_top"] = confirm_top
    return found
