import copy
from collections.abc import Mapping

from salt.exceptions import SaltInvocationError


def update(dest, upd, recursive_update=True, merge_lists=False):
    if not (isinstance(dest, Mapping) and isinstance(upd, Mapping)):
        raise TypeError("Only a mapping can be laid over a mapping.")
    for key, over in upd.items():
        below = dest.get(key) if recursive_update else None
        if isinstance(below, Mapping) and isinstance(over, Mapping):
            over = update(below, over, merge_lists=merge_lists)
        elif merge_lists and isinstance(below, list) and isinstance(over, list):
            over = copy.deepcopy(below) + [item for item in over if item not in below]
        dest[key] = over
    return dest


def merge(obj_a, obj_b, strategy="smart", renderer="yaml", merge_lists=False):
    if strategy == "list":
        return {key: [value, obj_b[key]] if key in obj_b else value for key, value in obj_a.items()}
    if strategy not in ("smart", "recurse", "overwrite", "none"):
        raise SaltInvocationError("There is no strategy '%s'. Use recurse, overwrite or list." % strategy)
    return update(copy.deepcopy(obj_a), obj_b, strategy != "overwrite", merge_lists and strategy != "none")
