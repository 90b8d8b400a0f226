"""Queues of uploaded documents, and what editors decided of them. Both lie in the graph's `review` folder."""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from kg.documents import Document
from kg.errors import GraphError, InputError, NotFoundError
from kg.review.journal import Entry, Journal, review_path
from kg.review.uploads import Arrival, Fault, Upload, damage, read_upload, remedy, write_upload, writing_uploads
from kg.storage.folder import GraphFolder
from kg.support.clock import now
from kg.support.files import PRIVATE_FILE

Action = Literal["accept", "reject", "primary", "confirm", "dismiss"]

_NAME_LENGTH = 12
_NAME = re.compile(f"[0-9a-f]{{{_NAME_LENGTH}}}")


@dataclass
class Decision:
    """Where one document stands. Only a confirmed one is ever learnt from, and only with its accepted classes."""

    status: Literal["open", "auto", "confirmed", "dismissed"] = "open"
    accepted: list[str] = field(default_factory=list)
    """The primary class first."""
    rejected: list[str] = field(default_factory=list)
    time: str = ""
    confirmation: int = 0
    """The line of the log that confirmed it last."""

    def take(self, entry: Entry) -> None:
        action, code, self.time = entry["action"], entry["code"], entry["time"]
        others = [other for other in self.accepted if other != code]
        self.rejected = [other for other in self.rejected if other != code]
        if action == "accept" and code not in self.accepted:
            self.accepted.append(code)
        elif action == "primary":
            self.accepted = [code, *others]
        elif action == "reject":
            self.accepted, self.rejected = others, [*self.rejected, code]
        elif action == "confirm":
            self.status, self.confirmation = "confirmed", entry["line"]
        elif action == "dismiss":
            self.status = "dismissed"
        if self.status == "auto" or (self.status == "confirmed" and not self.accepted):
            self.status = "open"


class Queue:
    """One upload and the log of its decisions, as they stood when first read. Reading either checks it."""

    def __init__(self, folder: GraphFolder, name: str) -> None:
        self.name, (self.path, self.log) = name, _files(folder, name)
        if not _is_queue(folder, name):
            raise NotFoundError("there is no such queue")

    @classmethod
    def create(
        cls,
        folder: GraphFolder,
        file: str,
        documents: Sequence[tuple[Document, Arrival]],
        faults: Sequence[Fault],
        *,
        precision: float | None = None,
        confidential: bool = False,
    ) -> Self:
        name = uuid.uuid4().hex[:_NAME_LENGTH]
        queued = dict(enumerate(sorted(documents, key=lambda pair: (pair[1].auto, pair[1].confidence)), 1))
        placed = {place: document for place, (document, _) in queued.items()}
        arrivals = {place: arrival for place, (_, arrival) in queued.items()}
        path, log = _files(folder, name)
        with writing_uploads(path.parent):
            _store(path, log, Upload(file, now(), list(faults), placed, arrivals, precision, confidential))
        return cls(folder, name)

    @cached_property
    def upload(self) -> Upload:
        return read_upload(self.path)

    @cached_property
    def entries(self) -> list[Entry]:
        """The whole log."""
        if self.upload.seal and not self.log.path.exists():
            raise damage(self.log.path, "is missing")
        entries = self.log.read()
        if not self.upload.seal and _has_lost_lines(self.upload, entries):
            raise damage(self.path, "or its log of decisions is cut short")
        return entries

    @cached_property
    def steps(self) -> list[Entry]:
        """The decisions that can be undone, oldest first. Those on an erased document are final."""
        return [step for step in self._standing if step["place"] in self.upload.documents]

    @cached_property
    def decisions(self) -> dict[int, Decision]:
        """By place. A document that nobody has touched is open, or `auto` where it may pass unseen."""
        return _decided(self.upload, self._standing)

    @cached_property
    def _standing(self) -> list[Entry]:
        return _not_undone(self.entries)

    def places(self, status: str, *, erased: bool = False) -> list[int]:
        """Of the documents that have their text; with `erased`, of all."""
        statuses = {place: decision.status for place, decision in self.decisions.items()}
        among = self.upload.arrivals if erased else self.upload.documents
        return [place for place in among if statuses.get(place, "open") == status]

    def document(self, place: int) -> Document:
        """With the classes accepted so far."""
        if place in self.upload.erased:
            raise NotFoundError(f"document {place} of the queue was erased")
        if place not in self.upload.documents:
            raise NotFoundError(f"the queue has no document {place}")
        accepted = self.decisions[place].accepted
        return replace(self.upload.documents[place], classes=tuple(accepted), primary=next(iter(accepted), None))

    def decide(self, place: int, action: Action, code: str = "") -> None:
        """It is on disk when this returns."""
        if not self.document(place).classes and action == "confirm":
            raise InputError("accept at least one class before you confirm the document")
        self._record({"place": place, "action": action, "code": code})

    def undo(self) -> Entry:
        """Take back the queue's latest decision, and return it."""
        if not self.steps:
            raise InputError("there is nothing to undo")
        last = self.steps[-1]
        self._record({"undoes": last["entry"]})
        return last

    def make_confidential(self) -> None:
        with self._rewriting():
            _store(self.path, self.log, replace(self.upload, confidential=True))

    def erase_unconfirmed(self) -> None:
        """Ids and results stay. Of a confidential queue the graph needs no text, and so none is kept."""
        with self._rewriting():
            needed = () if self.upload.confidential else self.places("confirmed")
            upload = self.upload.without_text(self.upload.documents.keys() - needed)
            _store(self.path, self.log, replace(upload, faults=[]))

    def erase(self, places: Iterable[int], faults: Iterable[Fault] = ()) -> None:
        """Erase the text of these documents, whatever was decided of them, and drop these faults."""
        with self._rewriting():
            upload, dropped = self.upload.without_text(self.upload.documents.keys() & places), set(faults)
            _store(self.path, self.log, replace(upload, faults=[one for one in upload.faults if one not in dropped]))

    def seal(self) -> None:
        """Record what the files of a queue of format 1 hold."""
        if not self.upload.seal:
            with self._rewriting():
                _store(self.path, self.log, self.upload)

    def check(self) -> None:
        _ = self.decisions

    @contextmanager
    def _rewriting(self) -> Iterator[None]:
        with writing_uploads(self.path.parent):
            self._forget()
            self.check()  # A new seal would hide the damage.
            yield
        self._forget()

    def _record(self, entry: Entry) -> None:
        self.log.append(entry)
        self._forget()

    def _forget(self) -> None:
        for name in ("upload", "entries", "_standing", "steps", "decisions"):
            self.__dict__.pop(name, None)


def queues(folder: GraphFolder) -> list[Queue]:
    """Also the damaged ones, and those whose documents were all erased."""
    try:
        names = sorted({path.name.partition(".")[0] for path in review_path(folder, "").iterdir()})
        return [Queue(folder, name) for name in names if _is_queue(folder, name)]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise GraphError(f"{review_path(folder, '')} cannot be read: {error.strerror}") from error


def _files(folder: GraphFolder, name: str) -> tuple[Path, Journal]:
    path = review_path(folder, f"{name}.upload.jsonl")
    return path, Journal(review_path(folder, f"{name}.decisions.jsonl"), remedy(path))


def _is_queue(folder: GraphFolder, name: str) -> bool:
    path, log = _files(folder, name)
    return bool(_NAME.fullmatch(name)) and (path.exists() or log.was_begun)


def _store(path: Path, log: Journal, upload: Upload) -> None:
    """The upload needs its log, and the log's seal needs the upload. In this order a crash leaves no damage."""
    log.path.touch(PRIVATE_FILE)
    write_upload(path, upload)
    log.seal()


def _not_undone(entries: list[Entry]) -> list[Entry]:
    undone = {entry["undoes"] for entry in entries if "undoes" in entry}
    numbered = enumerate(entries, 1)
    return [entry | {"line": line} for line, entry in numbered if "place" in entry and entry["entry"] not in undone]


def _decided(upload: Upload, steps: list[Entry]) -> dict[int, Decision]:
    passing = {place: Decision("auto") for place, arrival in upload.arrivals.items() if arrival.auto}
    decisions: dict[int, Decision] = defaultdict(Decision, passing)
    for step in steps:
        decisions[step["place"]].take(step)
    return decisions


def _has_lost_lines(upload: Upload, entries: list[Entry]) -> bool:
    """For an upload of format 1, which has no seal. mathkg 0.1 erased by dropping lines, so a gap may be no loss.

    Erasing kept only the confirmed documents, and none of a confidential queue. If none was left, `file` was emptied.
    """
    held = upload.documents.keys()
    if not held:
        return bool(upload.file)
    ever_confirmed = {entry["place"] for entry in entries if entry.get("action") == "confirm"}
    lacking = [decision for place, decision in _decided(upload, _not_undone(entries)).items() if place not in held]
    if upload.confidential or upload.faults or not held <= ever_confirmed:  # It was never erased.
        return bool(lacking) or max(arrival.record for arrival in upload.arrivals.values()) >= len(held)
    return any(decision.status == "confirmed" for decision in lacking)
