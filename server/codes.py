"""A class's code as a person typed it into an address."""

from kg.errors import InputError, NotFoundError
from kg.schemes import Scheme
from loaders.typed import typed_options


def class_code(scheme: Scheme, typed: str) -> str:
    """`05c10` is `05C10`, and `05` is `05-XX`."""
    try:
        (code,) = typed_options(scheme, within=[typed]).within
    except (InputError, ValueError):
        raise NotFoundError(f"the graph has no class {typed}") from None
    return code
