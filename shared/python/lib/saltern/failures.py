"""Tells the parent of an exception: what to say, and where in the user's files it came from."""
import traceback

from salt.exceptions import SaltException, SaltInvocationError
from saltern import loader, wire


def _is_ours(file):
    return file.startswith(("<saltern>", "<frozen importlib"))


def _trim(report, seen):
    if report is not None and id(report) not in seen:
        seen.add(id(report))
        report.stack[:] = [frame for frame in report.stack if not _is_ours(frame.filename)]
        _trim(report.__cause__, seen)
        _trim(report.__context__, seen)


def describe(error, places):
    """Gives its kind, message, file, line and traceback. `places` are how the names of the user's files begin."""
    report = traceback.TracebackException.from_exception(error)
    _trim(report, set())
    frames = [(frame.filename, frame.lineno) for frame in report.stack]
    headline = "".join(report.format_exception_only()).strip()
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
        headline = "%s: %s" % (type(error).__name__, error.msg)
    file, line = ([(None, None)] + [frame for frame in frames if frame[0].startswith(places)])[-1]
    trace = "".join(report.format()).rstrip() if frames else ""
    if isinstance(error, (SaltException, loader.Declined, wire.CannotCross)):
        kind = "arguments" if isinstance(error, SaltInvocationError) else "explained"
        return kind, str(error) or headline, file, line, trace
    return "unexpected", headline, file, line, trace
