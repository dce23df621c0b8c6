"""Lets one thread import torch while the others use SciPy and scikit-learn.

Both look up `sys.modules["torch"].Tensor` to see what kind of array they were given, which fails
for the seconds that torch is half imported. With the guard, that look-up waits for the import.
"""

import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from threading import get_ident
from types import ModuleType


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        importer = get_ident()

        def missing(name: str) -> object:
            if name == "Tensor" and get_ident() != importer:
                import_module(module.__name__)  # returns when the importer has finished
            return object.__getattribute__(module, name)

        # Python calls this for a name that the module lacks, until torch sets a hook of its own.
        vars(module)["__getattr__"] = missing
        super().exec_module(module)


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "torch" else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


@cache
def guard_torch_import() -> None:
    sys.meta_path.insert(0, _Finder())
