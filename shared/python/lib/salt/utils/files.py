import contextlib
import fcntl
import os
import shutil
import tempfile


def fopen(file, mode="r", *args, binary=False, **kwargs):
    """Text is UTF-8, and its line ends are left as they are."""
    if binary and "b" not in mode:
        mode = mode.replace("t", "") + "b"
    if "b" not in mode:
        kwargs = dict({"encoding": "utf-8", "newline": ""}, **kwargs)
    return open(file, mode, *args, **kwargs)


@contextlib.contextmanager
def flopen(file, mode="r", *args, **kwargs):
    with fopen(file, mode, *args, **kwargs) as stream:
        fcntl.flock(stream, fcntl.LOCK_SH if mode.strip("bt") == "r" else fcntl.LOCK_EX)
        yield stream


@contextlib.contextmanager
def set_umask(mask):
    before = None if mask is None else os.umask(mask)
    try:
        yield
    finally:
        if before is not None:
            os.umask(before)


def mkstemp(*args, close_fd=True, **kwargs):
    descriptor, path = tempfile.mkstemp(*args, **kwargs)
    if not close_fd:
        return descriptor, path
    os.close(descriptor)
    return path


def normalize_mode(mode):
    return None if mode is None else str(mode).strip("\"'").replace("0o", "").lstrip("0").rjust(4, "0")


def remove(path):
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def safe_rm(tgt):
    with contextlib.suppress(OSError):
        os.remove(tgt)


def rm_rf(path):
    (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.remove)(path)
