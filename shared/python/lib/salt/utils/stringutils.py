def to_bytes(s, encoding=None, errors="strict"):
    if not isinstance(s, (str, bytes, bytearray)):
        raise TypeError("Text or bytes are needed, not %s." % type(s).__name__)
    return s.encode(encoding or "utf-8", errors) if isinstance(s, str) else bytes(s)


def to_str(s, encoding=None, errors="strict"):
    return s if isinstance(s, str) else to_bytes(s).decode(encoding or "utf-8", errors)


to_unicode = to_str
