import functools


def memoize(func):
    known = {}

    @functools.wraps(func)
    def remembering(*args, **kwargs):
        key = repr((args, sorted(kwargs.items())))
        if key not in known:
            known[key] = func(*args, **kwargs)
        return known[key]

    return remembering
