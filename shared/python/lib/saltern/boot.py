"""Runs first, and makes `salt` and `saltern` come from SOURCES alone: a Salt on this machine is never imported."""
import importlib
import importlib.machinery
import sys
import types


class Offered(types.ModuleType):
    """In Salt, `import salt.utils` is enough to reach `salt.utils.files`, because something has imported it before."""

    def __getattr__(self, name):
        whole = "%s.%s" % (self.__name__, name)
        if name.startswith("__") or not Finder.has(whole):
            raise AttributeError("Saltern's '%s' has no '%s'." % (self.__name__, name))
        return importlib.import_module(whole)


class Finder:
    @staticmethod
    def is_package(name):
        return any(other.startswith(name + ".") for other in SOURCES)

    @classmethod
    def has(cls, name):
        return name in SOURCES or cls.is_package(name)

    def find_spec(self, name, path=None, target=None):
        if name.split(".")[0] not in ("salt", "saltern") or name.startswith("salt.loaded."):
            return None
        if not self.has(name):
            raise ModuleNotFoundError("Saltern does not offer '%s'. docs/python.md lists what it has of Salt's." % name)
        return importlib.machinery.ModuleSpec(name, self, origin="Saltern", is_package=self.is_package(name))

    def create_module(self, spec):
        return Offered(spec.name)

    def exec_module(self, module):
        exec(compile(SOURCES.get(module.__name__, ""), "<saltern> " + module.__name__, "exec"), vars(module))


sys.meta_path.insert(0, Finder())
importlib.import_module("saltern.main").run()
