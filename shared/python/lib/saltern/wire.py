"""Values as JSON that loses nothing. wire.ts is the other half, and describes the format."""
import base64
import json
from collections.abc import Iterable, Mapping

SAFE = 2 ** 53 - 1
READ_AS_TEXT = ("decimal", "ipaddress", "pathlib", "uuid")


class CannotCross(TypeError):
    pass


def pack(value):
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return int(value) if abs(value) <= SAFE else ["i", "%x" % value]
    if isinstance(value, float):
        return ["f", json.dumps(float(value))]
    if isinstance(value, (bytes, bytearray, memoryview)):
        return ["b", base64.b64encode(value).decode()]
    if isinstance(value, Mapping):
        return ["d"] + [pack(part) for pair in value.items() for part in pair]
    return _pack_other(value)


def _pack_other(value):
    kinds = type(value).__mro__
    if isinstance(value, BaseException) or any(kind.__module__.split(".")[0] in READ_AS_TEXT for kind in kinds):
        return str(value)
    if any(kind.__module__ == "datetime" for kind in kinds):
        return value.isoformat() if hasattr(value, "isoformat") else str(value)
    if isinstance(value, (set, frozenset)):
        try:
            value = sorted(value)
        except TypeError:
            pass
    if isinstance(value, Iterable):
        return ["t" if isinstance(value, tuple) else "l"] + [pack(item) for item in value]
    raise CannotCross(
        "An object of type %s cannot leave Python. Give text, bytes, numbers, lists and mappings." % kinds[0].__name__
    )


def unpack(packed):
    if not isinstance(packed, list):
        return packed
    tag = packed[0]
    if tag == "i":
        return int(packed[1], 16)
    if tag == "f":
        return float(packed[1])
    if tag == "b":
        return base64.b64decode(packed[1])
    items = [unpack(item) for item in packed[1:]]
    if tag == "d":
        return dict(zip(items[::2], items[1::2]))
    return tuple(items) if tag == "t" else items


def dumps(value):
    try:
        return json.dumps(pack(value), separators=(",", ":")).encode()
    except RecursionError:
        raise CannotCross("A value that holds itself, or is nested this deep, cannot leave Python.") from None


def loads(line):
    return unpack(json.loads(line.decode()))
