"""What readers take and yield, and the limits on their input."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kg.documents import Document

MAX_FIELD_CHARS = 1_000_000
MAX_RECORD_CHARS = 32_000_000
MAX_ID_CHARS = 500
MAX_KEYWORD_CHARS = 2_000
MAX_LIST_ITEMS = 50_000


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    """UTF-8 where None."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our name for a field, to the file's header for it."""
    format: str | None = None
    """Overrides the format that the file's name and first bytes suggest."""
    labelled: bool = True
    """False for prediction, which ignores the file's labels, bad ones too."""


DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True, slots=True)
class Accepted:
    document: Document
    line: int | None = None
    notes: tuple[str, ...] = ()
    """Faults that leave the rest of the record usable, such as a code of another scheme."""


@dataclass(frozen=True, slots=True)
class Deleted:
    """The source withdraws the document with this id."""

    id: str
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Rejected:
    line: int | None
    cause: str
    raw: str
    id: str = ""


Record = Accepted | Deleted | Rejected


class Entry(NamedTuple):
    """A record as its format's reader found it: unchecked values under the names in `fields.DOCUMENT_FIELDS`."""

    line: int | None
    fields: dict[str, Any]
    raw: object = None
    """What to show if the record is rejected; `fields` where None."""
    zbmath: bool = False
    """Whether zbMATH's conventions hold: the first code is primary, and a keyword outside a list is one keyword."""


Found = Entry | Deleted | Rejected


class FieldError(ValueError):
    """A value that makes its record unusable."""


def excerpt(value: object, length: int = 60) -> str:
    """`value` on one line, short enough for a message."""
    text = " ".join(str(value)[: length * 4].split())
    return text if len(text) <= length else text[: length - 1] + "…"
