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
ZBMATH, PUBMED = REGISTRIES = "zbMATH", "PubMed"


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


class Origin(NamedTuple):
    """What a record's format says of it, beyond the document's fields."""

    registry: str | None = None
    """Who assigned its id. A bare number may be anyone's, so only the format or the column can tell."""
    made_id: bool = False
    """It has no id but the hash of its content."""
    unordered: bool = False
    """It comes from RDF, which keeps neither order nor repeats."""
    exported: bool = False
    """A graph wrote it, with the source that it cited and the status of its abstract."""
    cite: str | None = None
    public: bool = False


UNSTATED = Origin()
FROM_ZBMATH, FROM_PUBMED = Origin(ZBMATH), Origin(PUBMED)


@dataclass(frozen=True, slots=True)
class Accepted:
    document: Document
    line: int | None = None
    notes: tuple[str, ...] = ()
    """Faults that leave the rest of the record usable, such as a code of another scheme."""
    origin: Origin = UNSTATED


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
    origin: Origin = UNSTATED


Found = Entry | Deleted | Rejected


class FieldError(ValueError):
    """A value that makes its record unusable."""


def excerpt(value: object, length: int = 60) -> str:
    """`value` on one line, short enough for a message."""
    text = " ".join(str(value)[: length * 4].split())
    return text if len(text) <= length else text[: length - 1] + "…"
