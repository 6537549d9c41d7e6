"""Loads one of the tree's modules by Salt's rules."""
import functools
import inspect
import os
import sys
import types

from saltern import channel, dunders, jobs, wire


class Declined(Exception):
    pass


@functools.lru_cache(maxsize=256)
def _compiled(content, file):
    return compile(content, file, "exec", dont_inherit=True)


def _package(name, folders):
    package = sys.modules.setdefault(name, types.ModuleType(name))
    package.__path__ = folders
    return package


def _execute(source):
    file, parent = source["file"], "%s.%s" % (jobs.LOADED, source["kind"])
    _package(jobs.LOADED, [])
    _package(parent, source["folders"])
    module = types.ModuleType("%s.%s" % (parent, source["name"]))
    module.__file__, module.__package__ = file, parent
    if os.path.basename(file) == "__init__.py":
        module.__package__, module.__path__ = module.__name__, [os.path.dirname(file)]
    given = dunders.for_kind(source["kind"])
    vars(module).update(given)
    with open(file, "rb") as stream:
        code = _compiled(stream.read(), file)
    sys.modules[module.__name__] = module
    exec(code, vars(module))
    if isinstance(module.__opts__, dict):
        given["__opts__"] = dunders.options_over(module.__opts__)
    vars(module).update(given)
    return module


def _chosen_name(module, own):
    if not hasattr(module, "__virtual__"):
        return own
    verdict, reason = module.__virtual__(), None
    if isinstance(verdict, tuple):
        verdict, reason = (verdict + (None,))[:2]
    if not verdict:
        raise Declined(reason or "__virtual__ returned %r." % (verdict,))
    return getattr(module, "__virtualname__", verdict if isinstance(verdict, str) else own)


def _functions(module):
    aliases = dict(getattr(module, "__func_alias__", {}))
    names = [name for name in getattr(module, "__load__", dir(module)) if not name.startswith("_")]
    found = {}
    for name in names:
        function = getattr(module, name)
        is_borrowed = inspect.isfunction(function) and function.__code__.co_filename.startswith("<saltern>")
        if is_borrowed and not hasattr(function, "__wrapped__"):
            continue
        if inspect.isfunction(inspect.unwrap(function) if callable(function) else None) or isinstance(
            function, functools.partial
        ):
            found[aliases.get(name, name)] = function
    if hasattr(module, "__validate__"):
        found.setdefault("validate", module.__validate__)
    return found


class Loaded:
    def __init__(self, source):
        self.module = _execute(source)
        if "__init__" in vars(self.module):
            self.module.__init__(dunders.opts)
        self.name = _chosen_name(self.module, source["name"])
        self.functions = _functions(self.module)


def load(source):
    job, key = channel.current().job, (source["kind"], source["file"], source["version"])
    if key not in job.modules:
        jobs.import_from(job, source)
        job.modules[key] = Loaded(source)
    return job.modules[key]


def function(source, name):
    """A module's function, with the globals set that are plain text and so can be no views."""
    loaded = load(source)
    if source["kind"] in ("states", "runners"):
        vars(loaded.module).update(dunders.data("names"))
    return loaded.functions[name]


def _parameter(parameter):
    name, default = parameter.name, parameter.default
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return name, "rest" if parameter.kind == parameter.VAR_POSITIONAL else "keywords"
    if default is parameter.empty:
        return name, "required"
    try:
        is_plain = default is None or isinstance(default, (str, bytes, int, float, list, tuple, dict))
        return (name, "optional", wire.loads(wire.dumps(default))) if is_plain else (name, "optional")
    except wire.CannotCross:
        return name, "optional"


def describe(source):
    try:
        loaded = load(source)
    except Declined as declined:
        return str(declined)
    outputters = getattr(loaded.module, "__outputter__", {})
    return loaded.name, [
        (
            name,
            inspect.getdoc(one) or "",
            [_parameter(parameter) for parameter in inspect.signature(one).parameters.values()],
            outputters.get(getattr(one, "__name__", name)),
        )
        for name, one in loaded.functions.items()
    ]
