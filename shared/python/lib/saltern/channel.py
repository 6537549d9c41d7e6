"""The line to the parent. Each side may ask while it answers, so requests nest as calls do."""
import os
import threading

from salt.exceptions import CommandExecutionError, SaltInvocationError
from saltern import wire

DESCRIPTOR = 3
ERRORS = {"unknown": KeyError, "arguments": SaltInvocationError}

_pid = os.getpid()
_input = open(DESCRIPTOR, "rb", closefd=False)
_output = open(DESCRIPTOR, "wb", closefd=False)
_sending = threading.RLock()
_frames = []


class Frame:
    """One request of the parent's, while it is being answered."""

    def __init__(self):
        # A module's threads take turns to ask.
        self.turn = threading.RLock()
        self.job = None
        self.found = {}
        self.data = {}


def current():
    if not _frames or os.getpid() != _pid:
        raise RuntimeError("Salt's functions and data are there only during a call, and not in a forked process.")
    return _frames[-1]


def depth():
    return len(_frames)


def _write(line):
    with _sending:
        _output.write(line + b"\n")
        _output.flush()


def tell(*message):
    """False in a forked process, which must leave the line alone."""
    if os.getpid() == _pid:
        _write(wire.dumps(message))
    return os.getpid() == _pid


def _answer(method, params):
    frame = Frame()
    _frames.append(frame)
    line = _handle(method, params)
    if os.getpid() != _pid:
        os._exit(0)
    with frame.turn:
        _frames.pop()
        _write(line)


def _listen():
    """Answers requests until something else comes, and gives that. None when the parent has gone."""
    for line in _input:
        message = wire.loads(line)
        if message[0] != "ask":
            return message
        _answer(*message[1:])
    return None


def serve(handle):
    """`handle(method, params)` gives the line to answer with, and never raises."""
    global _handle
    _handle = handle
    _listen()


def ask(method, *params):
    line = wire.dumps(("ask", method, params))
    while True:
        frame = current()
        with frame.turn:
            if frame is current():
                _write(line)
                message = _listen()
                break
    if message is None:
        os._exit(1)
    if message[0] == "error":
        raise ERRORS.get(message[1], CommandExecutionError)(message[2])
    return message[1]
