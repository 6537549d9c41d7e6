import functools

from salt.exceptions import CommandExecutionError
from salt.utils.files import fopen, mkstemp
from saltern import channel

# Templates are given these anyway.
USUAL = ("salt", "opts", "grains", "pillar")


def _render(engine, tmplsrc, from_str=False, to_str=False, context=None, tmplpath=None, **kws):
    if not from_str:
        with fopen(tmplsrc) as stream:
            tmplpath, tmplsrc = tmplsrc, stream.read()
    variables = dict(kws, **(context or {}))
    variables = {name: value for name, value in variables.items() if name not in USUAL or isinstance(value, dict)}
    variables.pop("salt", None)
    try:
        text = channel.ask("renderText", engine, tmplsrc, tmplpath or "<string>", variables)
    except CommandExecutionError as error:
        return {"result": False, "data": str(error)}
    if to_str:
        return {"result": True, "data": text}
    with fopen(mkstemp(), "w") as stream:
        stream.write(text)
    return {"result": True, "data": stream.name}


TEMPLATE_REGISTRY = {engine: functools.partial(_render, engine) for engine in ("jinja", "py")}
JINJA = TEMPLATE_REGISTRY["jinja"]
