from saltern import dunders

TIMEOUTS = ("http_request_timeout", "http_connect_timeout")


def query(url, method="GET", opts=None, **kwargs):
    """The function `http.query`. Callers hand it all their options, of which it has a use for two."""
    timeouts = {name: opts[name] for name in TIMEOUTS if name in (opts or ())}
    return dunders.salt["http.query"](url, method=method, opts=timeouts, **kwargs)
