import json
from json import load, loads

from saltern.dunders import Data


def _plain(value):
    if isinstance(value, Data):
        return value.value()
    raise TypeError("An object of type %s has no JSON form." % type(value).__name__)


def dumps(obj, **kwargs):
    defaults = {"ensure_ascii": False} if "cls" in kwargs else {"ensure_ascii": False, "default": _plain}
    return json.dumps(obj, **dict(defaults, **kwargs))


def dump(obj, fp, **kwargs):
    fp.write(dumps(obj, **kwargs))
