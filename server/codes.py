"""A class's code as a person typed it into an address."""

from contextlib import suppress

from kg.errors import InputError, NotFoundError
from kg.schemes import Scheme
from loaders.schemes import read_codes


def class_code(scheme: Scheme, typed: str) -> str:
    """`05c10` is `05C10`, and `05` is `05-XX`."""
    with suppress(InputError):
        codes = [typed] if typed in scheme.concepts else read_codes(typed, scheme).codes
        if len(codes) == 1 and codes[0] in scheme.concepts:
            return codes[0]
    raise NotFoundError(f"the graph has no class {typed}")
