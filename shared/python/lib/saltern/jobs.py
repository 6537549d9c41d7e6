"""What lasts as long as a job. Each job runs the modules' top levels anew, as Salt's forked jobs start clean."""
import importlib
import os
import sys
from collections import OrderedDict

LOADED = "salt.loaded"
MOST_KEPT = 16

_jobs = OrderedDict()
_host_path = list(sys.path)
_folders = set()
_in_force = None


class Job:
    def __init__(self):
        self.modules = {}
        self.context = {}
        self.versions = {}
        self.initialised = set()
        self.pillar = (None, None)
        # Its part of sys.modules, while another job's is in force.
        self.imported = {}


def _is_the_trees(name, module):
    if name.startswith(LOADED):
        return True
    names = getattr(module, "__dict__", {})
    file = names.get("__file__")
    return isinstance(file, str) and file.startswith(tuple(_folders))


def _take_imported():
    return {name: sys.modules.pop(name) for name, module in list(sys.modules.items()) if _is_the_trees(name, module)}


def enter(key, is_outermost):
    global _in_force
    job = _jobs[key] = _jobs.pop(key, None) or Job()
    if len(_jobs) > MOST_KEPT:
        _jobs.popitem(last=False)
    if is_outermost and job is not _in_force:
        if _in_force:
            _in_force.imported = _take_imported()
        sys.modules.update(job.imported)
        _in_force = job
    return job


def import_from(job, source):
    """Lets `import` find the tree's files: after the host's packages, so that none of those is hidden."""
    kind, version = source["kind"], source["version"]
    if version and job.versions.setdefault(kind, version) != version:
        job.versions[kind] = version
        _take_imported()
    _folders.update(folder + os.sep for folder in source["path"])
    others = [folder for folder in sys.path if folder not in source["path"] or folder in _host_path]
    sys.path[:] = others + source["path"]
    importlib.invalidate_caches()
