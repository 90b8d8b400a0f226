"""The papers that are confidential in any queue, and so are published from none."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from kg.documents import Document
from kg.review.queues import Queue
from kg.review.uploads import is_confidential, read_upload, version
from kg.text.sketches import SketchIndex, sketch
from loaders.intake.identity import same_work

_CACHED_QUEUES = 256


class ConfidentialPapers:
    def __init__(self, queues: Iterable[Queue] = ()) -> None:
        self._queues: list[tuple[SketchIndex, frozenset[str]]] = []
        for queue in queues:
            self.add(queue)

    def add(self, queue: Queue) -> None:
        """Take in its papers, if it is confidential."""
        if is_confidential(queue.path):
            self._queues.append(_papers(queue.path, version(queue.path)))

    def __contains__(self, document: Document) -> bool:
        if not self._queues:
            return False
        own, bare = sketch(document), Document(document.id)
        # An id alone names a work where a registry assigned it.
        return any(index.matches(own) or (bare.id in ids and same_work(bare, bare)) for index, ids in self._queues)

    def held_back(self, queue: Queue) -> list[int]:
        """The places of a queue's confirmed documents that no load takes."""
        confirmed, upload = queue.places("confirmed"), queue.upload
        return [place for place in confirmed if upload.confidential or upload.documents[place] in self]


@lru_cache(_CACHED_QUEUES)
def _papers(path: Path, _version: tuple[int, ...]) -> tuple[SketchIndex, frozenset[str]]:
    upload = read_upload(path)
    whole, erased = upload.documents.values(), upload.erased.values()
    ids = [*(one.id for one in whole), *(one.id for one in erased)]
    return SketchIndex([*map(sketch, whole), *(one.sketch for one in erased)]), frozenset(ids)
