import shlex

from saltern import channel

CLOSING = {"(": ")", "[": "]", "{": "}"}


def clean_kwargs(**kwargs):
    return {name: value for name, value in kwargs.items() if not name.startswith("__")}


def invalid_kwargs(invalid_kwargs, raise_exc=True):
    from salt.exceptions import SaltInvocationError

    message = "These arguments are not known: %s." % ", ".join(map(str, invalid_kwargs))
    if raise_exc:
        raise SaltInvocationError(message)
    return message


def shlex_split(s, **kwargs):
    return shlex.split(s, **kwargs) if isinstance(s, str) else s


def split_input(val, mapper=None):
    items = [item.strip() for item in str(val).split(",")] if not isinstance(val, list) else val
    return [mapper(item) for item in items] if mapper else items


def yamlify_arg(arg):
    return channel.ask("typeWord", arg) if isinstance(arg, str) else arg


def _arguments(tokens):
    """Each argument as its name, if it has one, and its text. None if the brackets do not match."""
    found, awaited = [[None, ""]], [")"]
    for token in tokens:
        if token in CLOSING:
            awaited.append(CLOSING[token])
        elif token in CLOSING.values() and token != awaited.pop():
            return None
        if not awaited:
            return found
        if len(awaited) == 1 and token == ",":
            found.append([None, ""])
        elif len(awaited) == 1 and token == "=":
            found[-1] = [found[-1][1], ""]
        else:
            found[-1][1] += token
    return None


def parse_function(s):
    """`name(a, b=c)` as its name, list and mapping; three Nones if it is no call."""
    lexer = shlex.shlex(s, posix=True)
    lexer.escapedquotes = "\"'"
    tokens = list(lexer)
    opening = tokens.index("(") if "(" in tokens else 0
    found = _arguments(tokens[opening + 1 :]) if opening else None
    if found is None:
        return None, None, None
    positional = [text for name, text in found if text and not name]
    return "".join(tokens[:opening]), positional, {name: text for name, text in found if name}
