"""Values by bank and key, in files below `cachedir`. The banks `minions/ID` show what the master knows of a minion."""
import os
import shutil
import tempfile
import time
from urllib.parse import quote, unquote

from salt.exceptions import SaltCacheError
from saltern import dunders, wire

ENDING = ".value"


def _file_name(name):
    return quote(str(name), safe="").replace(".", "%2E")


def _is_masters(bank):
    return bank.split("/")[0] == "minions"


def _of_minions(part, minion=None):
    target = {"tgt": "*"} if minion is None else {"tgt": [minion], "tgt_type": "list"}
    return dunders.runners["cache." + part](**target)


def _of_minion(bank):
    minion = bank.partition("/")[2]
    known = {part: _of_minions(part, minion).get(minion) for part in ("grains", "pillar", "mine")}
    return {} if known["grains"] is None else {"mine": known.pop("mine"), "data": known}


class Cache:
    def __init__(self, opts, cachedir=None, **kwargs):
        self.opts = opts
        self.cachedir = cachedir or opts["cachedir"]

    def _path(self, bank, key=None):
        if _is_masters(bank):
            raise SaltCacheError("The bank '%s' is the master's own. It can be listed and fetched." % bank)
        folder = os.path.join(self.cachedir, "banks", *map(_file_name, bank.split("/")))
        return folder if key is None else os.path.join(folder, _file_name(key) + ENDING)

    def store(self, bank, key, data):
        folder, content = self._path(bank), wire.dumps(data)
        os.makedirs(folder, 0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".", delete=False) as stream:
            stream.write(content)
        os.replace(stream.name, self._path(bank, key))

    def fetch(self, bank, key):
        if _is_masters(bank):
            return _of_minion(bank).get(key, {})
        try:
            with open(self._path(bank, key), "rb") as stream:
                return wire.loads(stream.read())
        except FileNotFoundError:
            return {}

    def contains(self, bank, key=None):
        if _is_masters(bank):
            return bool(self.list(bank)) if key is None else key in self.list(bank)
        return os.path.exists(self._path(bank, key))

    def updated(self, bank, key):
        return int(os.path.getmtime(self._path(bank, key))) if self.contains(bank, key) else None

    def list(self, bank):
        if _is_masters(bank):
            return sorted(_of_minions("grains") if bank == "minions" else _of_minion(bank))
        names = os.listdir(self._path(bank)) if self.contains(bank) else []
        return sorted(unquote(name.partition(".")[0]) for name in names if not name.startswith("."))

    def flush(self, bank, key=None):
        path = self._path(bank, key)
        if not os.path.exists(path):
            return False
        (shutil.rmtree if key is None else os.remove)(path)
        return True

    def cache(self, bank, key, fun, loop_fun=None, **kwargs):
        age = time.time() - (self.updated(bank, key) or 0)
        if age <= kwargs.get("expire", 86400):
            return self.fetch(bank, key)
        data = fun(**kwargs) if loop_fun is None else [loop_fun(item) for item in fun(**kwargs)]
        self.store(bank, key, data)
        return data


factory = Cache
