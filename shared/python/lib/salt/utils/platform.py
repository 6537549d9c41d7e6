import sys

from saltern import dunders


def _is(prefix):
    return lambda: sys.platform.startswith(prefix)


is_linux, is_windows, is_darwin, is_freebsd, is_sunos = map(_is, ("linux", "win", "darwin", "freebsd", "sunos"))


def is_proxy():
    return "proxy" in dunders.opts
