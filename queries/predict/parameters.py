"""How an option or a document's field is declared, once, for the command, Python and HTTP.

`mathkg --help` imports this, so it stands on the standard library alone.
"""

from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from types import UnionType
from typing import Any, get_args, get_origin

from kg.errors import InputError

MOST_LISTED = 200
"""The most entries of one option."""


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    """`str`, `int`, `bool`, `tuple` (of strings) or `float` (a share, between 0 and 1)."""
    default: Any
    help: str = ""
    metavar: str | None = None
    choices: tuple[Any, ...] = ()
    most: int | None = None
    """The greatest whole number, or the longest text."""

    def checked(self, value: Any) -> Any:
        """None stands for the default, and one string for a list of one."""
        if value is None:
            return self.default
        if self.choices:
            self._require(value in self.choices, f"be one of {', '.join(map(str, self.choices))}")
        elif self.kind is int:
            whole = isinstance(value, Integral) and 1 <= int(value) <= (self.most or int(value))
            self._require(whole, f"be a whole number from 1 to {self.most}")
        elif self.kind is float:
            self._require(isinstance(value, Real) and 0 < float(value) < 1, "lie between 0 and 1, such as 0.9")
        elif self.kind is tuple:
            value = tuple(value) if hasattr(value, "__iter__") and not isinstance(value, str) else (value,)
            self._require(all(isinstance(entry, str) for entry in value), "be a string or a list of strings")
            if len(value) > MOST_LISTED:
                raise InputError(f"{self.name} takes at most {MOST_LISTED} entries")
        elif self.kind is str:
            short = isinstance(value, str) and len(value) <= (self.most or len(value))
            self._require(short, f"be a string of at most {self.most} characters")
        return self.kind(value)

    def _require(self, holds: bool, rule: str) -> None:
        if not holds:
            raise InputError(f"{self.name} must {rule}")


def declared(default: Any, help: str, **details: Any) -> Any:
    """A dataclass's field, with the rest of its `Parameter`."""
    return field(default=default, metadata={"help": help, **details})


@cache
def parameters_of(declaration: type) -> tuple[Parameter, ...]:
    return tuple(Parameter(one.name, _kind(one.type), one.default, **one.metadata) for one in fields(declaration))


def _kind(annotation: Any) -> type:
    return _kind(get_args(annotation)[0]) if isinstance(annotation, UnionType) else get_origin(annotation) or annotation
