from collections.abc import Mapping

from salt.utils.args import yamlify_arg

_MISSING = object()


def _in_list(items, key):
    try:
        key = int(key)
    except ValueError:
        pass
    holders = [item for item in items if isinstance(item, dict) and key in item]
    if holders:
        return holders[0][key]
    return items[key] if isinstance(key, int) and -len(items) <= key < len(items) else _MISSING


def _in_mapping(mapping, key):
    if key in mapping:
        return mapping[key]
    typed = yamlify_arg(key)
    return _MISSING if isinstance(typed, (list, dict)) else mapping.get(typed, _MISSING)


def traverse_dict_and_list(data, key, default=None, delimiter=":"):
    for part in key.split(delimiter) if isinstance(key, str) else [key] if isinstance(key, int) else key:
        if not isinstance(data, (list, Mapping)):
            return default
        data = _in_list(data, part) if isinstance(data, list) else _in_mapping(data, part)
    return default if data is _MISSING else data


def traverse_dict(data, key, default=None, delimiter=":"):
    for part in key.split(delimiter):
        if not isinstance(data, Mapping) or part not in data:
            return default
        data = data[part]
    return data


def compare_dicts(old=None, new=None):
    old, new = old or {}, new or {}
    differing = [key for key in {**new, **old} if old.get(key, _MISSING) != new.get(key, _MISSING)]
    return {key: {"old": old.get(key, ""), "new": new.get(key, "")} for key in differing}


def is_true(value=None):
    try:
        return float(value) > 0
    except (TypeError, ValueError):
        return value.lower() == "true" if isinstance(value, str) else bool(value)
