"""What the parent may ask."""
import inspect
import linecache
import types
from collections import OrderedDict

from saltern import channel, dunders, jobs, loader, wire


def _apply(function, named, rest, extra):
    signature = inspect.signature(function)
    arguments = OrderedDict()
    extra = dict(extra, **{name: value for name, value in named.items() if name not in signature.parameters})
    for name, parameter in signature.parameters.items():
        if parameter.kind == parameter.VAR_POSITIONAL:
            arguments[name] = tuple(rest)
        elif parameter.kind == parameter.VAR_KEYWORD:
            arguments[name] = extra
        elif name in named or name in extra:
            arguments[name] = named[name] if name in named else extra.pop(name)
        elif parameter.default is not parameter.empty:
            arguments[name] = parameter.default
        else:
            raise TypeError("%s() needs the argument '%s'." % (function.__name__, name))
    bound = inspect.BoundArguments(signature, arguments)
    return function(*bound.args, **bound.kwargs)


def _changed(named, before):
    try:
        return {name: named[name] for name, was in before.items() if wire.dumps(named[name]) != was}
    except wire.CannotCross:
        return {}


def call(source, name, named, rest, extra):
    """Gives the value, the exit status, and the lists and mappings among the arguments that it changed."""
    function = loader.function(source, name)
    if source["kind"] == "grains":
        offered = {"grains": dunders.data("grains"), "proxy": dunders.COMMON["__proxy__"]}
        wanted = inspect.signature(function).parameters
        return function(**{key: value for key, value in offered.items() if key in wanted}), 0, {}
    before = {key: wire.dumps(value) for key, value in named.items() if isinstance(value, (list, dict))}
    try:
        value = _apply(function, named, rest, extra)
    finally:
        status = dunders.context.pop("retcode", 0)
    return value, status, _changed(named, before)


def state(source, name, named, extra):
    loaded, job = loader.load(source), channel.current().job
    if "mod_init" in loaded.functions and loaded not in job.initialised:
        if loader.function(source, "mod_init")(dunders.data("low")):
            job.initialised.add(loaded)
    return _apply(loader.function(source, name), named, (), extra)


def render(source, text, file, variables):
    jobs.import_from(channel.current().job, source)
    # With no time of change, the cache never looks for the file on disk.
    linecache.cache[file] = (len(text), None, text.splitlines(True), file)
    data = {name: dunders.data(name) for name in ("grains", "pillar", "opts")}
    given = dict(dunders.COMMON, **{"__%s__" % name: value for name, value in data.items()})
    given.update(data, salt=dunders.SaltVariable("modules"))
    given.update(variables)
    module = types.ModuleType("rendered")
    vars(module).update(given, __file__=file)
    exec(compile(text, file, "exec", dont_inherit=True), vars(module))
    vars(module).update(given)
    if not callable(vars(module).get("run")):
        raise loader.Declined("It has no function run(). Define one that returns what the file stands for.")
    return module.run()


METHODS = {"load": loader.describe, "call": call, "state": state, "render": render}
