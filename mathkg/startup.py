"""Settings that shorten a command's start. They affect the whole process, so the Python API leaves them alone.

With both, `mathkg predict` takes 0.18 s of processor time for a title. With only one it takes 0.23 s, and
with neither 0.29 s.
"""

import atexit
import gc
import sys
from importlib.util import LazyLoader, find_spec, module_from_spec

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_UNUSED_BY_SPARSE_ARRAYS = ("char", "f2py", "ma", "polynomial", "testing")


def hasten() -> None:
    """For a command that works on one thread and then ends. Call it before scipy is imported."""
    # Imports and answers make many objects and few cycles, and at the end the system frees everything.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # scipy looks at every attribute of numpy, which would run these modules. Now each runs only if it is used.
    import numpy

    for name in _UNUSED_BY_SPARSE_ARRAYS:
        if f"numpy.{name}" not in sys.modules and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
