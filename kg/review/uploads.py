"""A queue's documents, in a file that is only ever replaced whole and whose first line seals the rest.

The fields of `Upload`, `Fault`, `Arrival`, `Erased` and `Document` are the names on disk: rename none; give new ones
defaults.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import msgspec
import orjson

from kg.documents import Document
from kg.errors import GraphError
from kg.review.journal import as_lines, stamped
from kg.review.seals import Seal
from kg.support.files import make_private_folder, write_whole
from kg.support.locks import locked
from kg.text.sketches import Sketch, sketch

_CACHED_UPLOADS = 16
_PARTS = {"documents": "document", "erased": "erased", "arrivals": "arrival"}
"""The fields of `Upload` that go by place, and their names in a line."""


@dataclass(frozen=True)
class Fault:
    """A row of an upload that was skipped, or used only in part."""

    line: int | None
    cause: str


@dataclass(frozen=True)
class Arrival:
    """Where a document stood in its file, and the graph's first suggestion when it was uploaded."""

    record: int
    line: int | None
    code: str
    confidence: float
    auto: bool
    """Whether that class may be assigned unseen, at the upload's precision."""
    message: str = ""
    """What the graph said of that decision, such as why the document needs review."""


@dataclass(frozen=True)
class Erased:
    """What is left of a document without its text."""

    id: str
    sketch: Sketch


@dataclass(frozen=True)
class Upload:
    file: str
    uploaded: str
    faults: list[Fault]
    documents: dict[int, Document]
    """Those that are not erased, by their place in the queue, least certain first."""
    arrivals: dict[int, Arrival]
    precision: float | None
    confidential: bool
    """Whether its documents stay out of the graph, confirmed or not."""
    erased: dict[int, Erased] = field(default_factory=dict)
    seal: Seal | None = None
    """Of the lines after the first, as it was read. Format 1 has none."""

    def without_text(self, places: Collection[int]) -> Self:
        """Their faults and messages go too, which may quote them. With the last document, so does the file's name."""
        gone = {place: self.documents[place] for place in places}
        kept = {place: document for place, document in self.documents.items() if place not in gone}
        lines = {self.arrivals[place].line for place in gone} - {None}
        return replace(
            self,
            file=self.file if kept else "",
            faults=[fault for fault in self.faults if kept and fault.line not in lines],
            documents=kept,
            erased=self.erased | {place: Erased(one.id, sketch(one)) for place, one in gone.items()},
            arrivals=self.arrivals | {place: replace(self.arrivals[place], message="") for place in gone},
        )


def remedy(path: Path) -> str:
    """For damage to any file of a queue."""
    return (
        f"restore the files {path.name.partition('.')[0]}.* from a backup, or give the queue up by moving them out of "
        "that folder (documents that a load has taken stay in the graph)"
    )


def damage(path: Path, fault: str) -> GraphError:
    return GraphError(f"{path} {fault}; {remedy(path)}")


def version(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does."""
    with _reading(path):
        status = path.stat()
    return status.st_ino, status.st_ctime_ns, status.st_size


def read_upload(path: Path) -> Upload:
    return _read_upload(path, version(path))


def is_confidential(path: Path) -> bool:
    """Reads only the first line."""
    with _reading(path), path.open("rb") as file:
        return bool(orjson.loads(file.readline())["confidential"])


@contextmanager
def writing_uploads(folder: Path) -> Iterator[None]:
    """The right to write the folder's uploads, so that no change undoes another."""
    try:
        make_private_folder(folder)
        with locked(folder, wait=True):
            for abandoned in folder.glob(".[0-9a-f]*.part"):  # A killed server of mathkg 0.1 left it.
                abandoned.unlink()
            yield
    except OSError as error:
        raise GraphError(f"{folder} cannot be written: {error.strerror}") from error


def write_upload(path: Path, upload: Upload) -> None:
    """Whole or not at all. Call it within `writing_uploads`."""
    parts = {name: getattr(upload, plural) for plural, name in _PARTS.items()}
    rows = ({"place": at} | {name: part[at] for name, part in parts.items() if at in part} for at in upload.arrivals)
    body = as_lines(stamped(rows))
    head = {name: value for name, value in vars(upload).items() if name not in _PARTS} | {"seal": Seal.of(body)}
    write_whole(path, as_lines(stamped([head])) + body, private=True)


@lru_cache(_CACHED_UPLOADS)
def _read_upload(path: Path, _version: tuple[int, ...]) -> Upload:
    with _reading(path):
        first, _, body = path.read_bytes().partition(b"\n")
        head = orjson.loads(first)
        if "seal" in head and (fault := msgspec.convert(head["seal"], Seal).fault(body)):
            raise damage(path, fault)
        rows = [orjson.loads(line) for line in body.splitlines() if line.strip()]
        parts = {plural: {row["place"]: row[name] for row in rows if name in row} for plural, name in _PARTS.items()}
        return msgspec.convert(head | parts, Upload)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise damage(path, "is missing") from None
    except OSError as error:
        raise GraphError(f"{path} cannot be read: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, msgspec.ValidationError):
        raise damage(path, "is damaged") from None
