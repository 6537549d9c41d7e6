import socket

from saltern import dunders


def hostname():
    """The core grains that name this machine."""
    short = socket.gethostname()
    fqdn = dunders.grains.get("fqdn") or short
    host, _, domain = fqdn.partition(".")
    return {"localhost": short, "fqdn": fqdn, "host": host, "domain": domain}
