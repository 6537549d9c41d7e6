"""For beacons that build on Salt's. It takes a list of settings, or the older mapping of interfaces."""
import json
import re

from saltern import dunders

__virtualname__ = "network_settings"

# Each attribute's name in the output of `ip -json -details address`.
FIELDS = dict(
    {name: name for name in "address broadcast flags group ifname linkmode mtu operstate promiscuity qdisc".split()},
    index="ifindex",
    txqlen="txqlen",
    num_rx_queues="num_rx_queues",
    num_tx_queues="num_tx_queues",
)
ATTRS = sorted(list(FIELDS) + ["carrier", "ipaddr", "kind"])

_last = {}


def __virtual__():
    return __virtualname__


def _settings(config):
    if isinstance(config, dict):
        interfaces = {name: one for name, one in config.items() if isinstance(one, dict)}
        return {"interfaces": interfaces, "coalesce": config.get("coalesce")}
    return {key: value for item in config for key, value in item.items()}


def validate(config):
    if isinstance(config, dict):
        config = [_settings(config)]
    is_list = isinstance(config, list) and all(isinstance(item, dict) for item in config)
    interfaces = _settings(config).get("interfaces", {}) if is_list else None
    if not isinstance(interfaces, dict) or not all(isinstance(one, dict) for one in interfaces.values()):
        return False, "network_settings needs 'interfaces', with a mapping of attributes for each."
    unknown = sorted({name for one in interfaces.values() for name in one} - set(ATTRS))
    if unknown:
        return False, "network_settings cannot watch %s. It has %s." % (", ".join(unknown), ", ".join(ATTRS))
    return True, "Valid beacon configuration"


__validate__ = validate


def _attributes(link):
    return dict(
        {name: link.get(field) for name, field in FIELDS.items()},
        carrier=int("LOWER_UP" in link.get("flags", ())),
        ipaddr=[[one["local"], one["prefixlen"]] for one in link.get("addr_info", ())],
        kind=link.get("linkinfo", {}).get("info_kind"),
    )


def _change(before, now, watched):
    changed = [name for name in watched if before.get(name) != now.get(name)]
    return {name: now[name] for name in changed if (watched[name] or {}).get("onvalue", now[name]) == now[name]}


def beacon(config):
    settings, changes = _settings(config), {}
    listed = json.loads(dunders.salt["cmd.run_stdout"](["ip", "-json", "-details", "address"]))
    links = {link["ifname"]: _attributes(link) for link in listed}
    for pattern, watched in settings.get("interfaces", {}).items():
        for name in [pattern] if pattern in links else [name for name in links if re.search(pattern, name)]:
            change = _change(_last.get(name, links[name]), links[name], watched)
            if change:
                changes[name] = change
    _last.update(links)
    if settings.get("coalesce"):
        return [{"tag": "result", "changes": changes}] if changes else []
    return [{"tag": name, "interface": name, "change": change} for name, change in changes.items()]
