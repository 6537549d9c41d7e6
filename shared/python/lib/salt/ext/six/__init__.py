"""The Python 3 side of the `six` that Salt carried until 3004."""
from io import BytesIO, StringIO

PY2, PY3 = False, True
text_type, binary_type = str, bytes
string_types, integer_types, class_types = (str,), (int,), (type,)
callable, unichr, next, print_ = callable, chr, next, print


def iteritems(mapping):
    return iter(mapping.items())


def iterkeys(mapping):
    return iter(mapping.keys())


def itervalues(mapping):
    return iter(mapping.values())


def b(text):
    return text.encode("latin-1")


def u(text):
    return text


def ensure_binary(value, encoding="utf-8", errors="strict"):
    return value.encode(encoding, errors) if isinstance(value, str) else value


def ensure_str(value, encoding="utf-8", errors="strict"):
    return value.decode(encoding, errors) if isinstance(value, bytes) else value


ensure_text = ensure_str


def reraise(kind, error, trace=None):
    raise (kind() if error is None else error).with_traceback(trace)


def raise_from(error, cause):
    raise error from cause


def with_metaclass(meta, *bases):
    return meta("Base", bases, {})
