"""`__salt__`, `__pillar__` and their kin: views of whichever call is under way."""
import copy
import importlib
from collections.abc import Mapping, MutableMapping

from saltern import channel

# After one of these, what was read of the grains and the pillar may be out of date.
REFRESHING = ("grains.", "saltutil.", "state.", "pillar.", "module.")


def data(name):
    frame = channel.current()
    if name not in frame.data:
        frame.data[name] = _pillar(frame.job) if name == "pillar" else channel.ask("data", name)
    return frame.data[name]


def _pillar(job):
    """A pillar can be large, so it is sent only when it is another."""
    job.pillar = channel.ask("pillar", job.pillar[0]) or job.pillar
    return job.pillar[1]


class Data(MutableMapping):
    def __init__(self, read):
        self.value = read

    def __getitem__(self, key):
        return self.value()[key]

    def __setitem__(self, key, item):
        self.value()[key] = item

    def __delitem__(self, key):
        del self.value()[key]

    def __iter__(self):
        return iter(self.value())

    def __len__(self):
        return len(self.value())

    def __repr__(self):
        return repr(self.value())

    def copy(self):
        return dict(self.value())

    __copy__ = copy

    def __deepcopy__(self, memo):
        return copy.deepcopy(self.value(), memo)


def options_over(defaults):
    """For a module that sets `__opts__` at its top level, to give its own options defaults."""

    def read():
        options = data("opts")
        for name, value in defaults.items():
            options.setdefault(name, value)
        return options

    return Data(read)


def _in_parent(kind, name):
    def call(*args, **kwargs):
        frame = channel.current()
        kwargs = {key: value for key, value in kwargs.items() if not key.startswith("__pub_")}
        try:
            return channel.ask("call", kind, name, args, kwargs, frame.data.get("opts", {}).get("test"))
        finally:
            if name.startswith(REFRESHING):
                frame.data.pop("grains", None)
                frame.data.pop("pillar", None)

    call.__name__ = call.__qualname__ = name.rpartition(".")[2]
    return call


class Functions(Mapping):
    """A function that is written in Python is called directly, so any object or exception may pass between them."""

    def __init__(self, kind):
        self._kind = kind

    def __getitem__(self, name):
        found = channel.current().found
        if (self._kind, name) not in found:
            found[self._kind, name] = self._find(name)
        return found[self._kind, name]

    def _find(self, name):
        from saltern import loader

        if not isinstance(name, str):
            raise KeyError(name)
        where = channel.ask("find", self._kind, name)
        return _in_parent(self._kind, name) if where is None else loader.function(*where)

    def __iter__(self):
        return iter(channel.ask("list", self._kind))

    def __len__(self):
        return len(channel.ask("list", self._kind))

    def __bool__(self):
        return True

    def __getattr__(self, module):
        if module.startswith("_"):
            raise AttributeError(module)
        return _Module(self, module)


class _Module:
    def __init__(self, functions, name):
        self.__functions = functions
        self.__name = name

    def __getattr__(self, name):
        try:
            return self.__functions["%s.%s" % (self.__name, name)]
        except KeyError as error:
            raise AttributeError(*error.args) from None


class Utilities(Functions):
    def _find(self, name):
        try:
            return super()._find(name)
        except KeyError as missing:
            module, _, own = str(name).partition(".")
            try:
                return getattr(importlib.import_module("salt.utils." + module), own)
            except (ImportError, AttributeError):
                raise missing from None


class Runners(Functions):
    """Only the master's daemon knows them all, so a missing one fails when it is called."""

    def __contains__(self, name):
        return name in list(self)


class SaltVariable(Functions):
    """`salt` in a rendered file, which may also have said `import salt.utils.json`."""

    def __getattr__(self, name):
        if name in ("beacons", "cache", "client", "exceptions", "ext", "loader", "template", "utils"):
            return importlib.import_module("salt." + name)
        return super().__getattr__(name)


class JobEvents:
    def fire_event(self, data, tag):
        return channel.ask("progress", tag, data)


salt = Functions("modules")
states = Functions("states")
runners = Runners("runners")
utils = Utilities("utils")
grains = Data(lambda: data("grains"))
pillar = Data(lambda: data("pillar"))
opts = Data(lambda: data("opts"))
context = Data(lambda: channel.current().job.context)

COMMON = {
    "__salt__": salt,
    "__states__": states,
    "__runner__": runners,
    "__utils__": utils,
    "__proxy__": Functions("proxy"),
    "__grains__": grains,
    "__pillar__": pillar,
    "__opts__": opts,
    "__context__": context,
}

BY_KIND = {
    "states": {"__low__": Data(lambda: data("low"))},
    "runners": {"__salt__": runners, "__jid_event__": JobEvents()},
}


def for_kind(kind):
    return dict(COMMON, **BY_KIND.get(kind, {}))
