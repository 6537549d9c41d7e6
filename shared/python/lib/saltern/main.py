"""The interpreter's life: it answers its parent until the parent hangs up."""
import faulthandler
import fcntl
import io
import logging
import os
import signal
import sys

from saltern import channel, failures, jobs, requests, wire

# The parent never writes to this one. It only closes, when the parent dies.
LIFELINE = 4
LEVELS = ((50, "critical"), (40, "error"), (30, "warning"), (20, "info"), (10, "debug"), (0, "trace"))
SALT_LEVELS = {"profile": 15, "trace": 5, "garbage": 1}
SECONDS_TO_END = 5


class ToParent(logging.Handler):
    def emit(self, record):
        try:
            text = self.format(record)
            level = next(name for number, name in LEVELS if record.levelno >= number)
            if not channel.tell("log", level, text) and record.levelno >= logging.WARNING:
                print(text, file=sys.stderr)
        except Exception:
            self.handleError(record)


def _forward_logging():
    def method(level):
        return lambda self, message, *args, **kwargs: self.log(level, message, *args, **kwargs)

    for name, level in SALT_LEVELS.items():
        setattr(logging, name.upper(), level)
        setattr(logging.Logger, name, method(level))
    plain = logging.Logger._log

    def log(self, level, msg, args, exc_info=None, exc_info_on_loglevel=None, once=False, **kwargs):
        plain(self, level, msg, args, exc_info, **kwargs)

    logging.Logger._log = log
    logging.root.addHandler(ToParent())
    logging.root.setLevel(SALT_LEVELS["trace"])


def _die_with_parent(is_on):
    """The kernel then sends SIGIO when the lifeline closes, which ends even a loop that never lets go of the GIL."""
    fcntl.fcntl(LIFELINE, fcntl.F_SETFL, os.O_ASYNC if is_on else 0)


def _adopt(surroundings):
    os.umask(surroundings["umask"])
    os.chdir(surroundings["folder"] if os.path.isdir(surroundings["folder"]) else "/")
    if surroundings["environment"] != dict(os.environ):
        os.environ.clear()
        os.environ.update(surroundings["environment"])


def _handle(method, request):
    job, surroundings, places, params = request
    is_outermost = channel.depth() == 1
    try:
        if is_outermost:
            _die_with_parent(True)
            _adopt(surroundings)
        channel.current().job = jobs.enter(job, is_outermost)
        return wire.dumps(("answer", requests.METHODS[method](*params)))
    except BaseException as error:
        return wire.dumps(("error",) + failures.describe(error, tuple(places)))
    finally:
        if is_outermost:
            _die_with_parent(False)


def _text_stream(descriptor):
    raw = open(descriptor, "wb", closefd=False)
    return io.TextIOWrapper(raw, encoding="utf-8", errors="backslashreplace", line_buffering=True)


def run():
    for descriptor in (channel.DESCRIPTOR, LIFELINE):
        os.set_inheritable(descriptor, False)
    fcntl.fcntl(LIFELINE, fcntl.F_SETOWN, os.getpid())
    sys.stdout, sys.stderr = _text_stream(1), _text_stream(2)
    # A crash, and the SIGTERM that ends a hang, then say which line was running.
    faulthandler.enable(2)
    faulthandler.register(signal.SIGTERM, 2, chain=True)
    _forward_logging()
    channel.serve(_handle)
    # A module's thread must not keep it alive.
    signal.alarm(SECONDS_TO_END)
