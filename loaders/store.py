"""Writing triples into a new Oxigraph store."""

import threading
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from pyoxigraph import RdfFormat, Store

TRIPLES_PER_FILE = 1_000_000
"""The bulk loader's memory grows with the size of a file."""

Piece = tuple[bytes | memoryview, int]
"""N-Triples, and how many."""


def pieces(descriptions: Iterable[str]) -> Iterator[Piece]:
    descriptions = iter(descriptions)
    while joined := "".join(islice(descriptions, 5000)).encode():
        yield joined, joined.count(b"\n")


class StoreWriter:
    """`written` can be watched, and `cancel` called, from another thread."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder, self._file = folder, scratch / "triples.nt"
        self._cancelled = threading.Event()
        self.written = 0

    def cancel(self) -> None:
        self._cancelled.set()

    def write(self, content: Iterable[Piece]) -> int:
        store, content = Store(self._folder), iter(content)
        try:
            while not self._cancelled.is_set():
                if not (count := self._fill_file(content)):
                    store.optimize()
                    store.flush()
                    break
                store.bulk_load(path=self._file, format=RdfFormat.N_TRIPLES, lenient=True)
                self.written += count
        finally:
            del store  # Closes it, also where a traceback keeps this frame.
        return self.written

    def _fill_file(self, content: Iterator[Piece]) -> int:
        count = 0
        with self._file.open("wb") as file:
            for data, triples in content:
                file.write(data)
                if (count := count + triples) >= TRIPLES_PER_FILE:
                    break
        return count
