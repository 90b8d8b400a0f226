"""A graph's numbered generations: which is the current one, and deleting the others."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kg.errors import DamageError, GraphError
from kg.storage.contents import Inspector
from kg.storage.layout import Layout
from kg.storage.manifest import Manifest
from kg.support.files import write_whole
from kg.support.locks import lock, locked


class Succession:
    """A reader holds a shared lock on its generation's folder, and nobody deletes a folder that is locked."""

    def __init__(self, graph: Path, graph_name: str) -> None:
        self.path, self.pointer, self._graph_name = graph / "generations", graph / "CURRENT", graph_name

    def current(self) -> str | None:
        """The current generation's name; None before the first load has ended."""
        try:
            name = self.pointer.read_bytes().strip()
        except (FileNotFoundError, NotADirectoryError):
            if not self.published():
                return None
            if self.pointer.exists():  # The first load has just ended.
                return self.current()
            raise self._lost_pointer("is missing") from None
        if not name.isdigit():
            raise self._lost_pointer("names no generation")
        return name.decode()

    def published(self) -> list[str]:
        """The generations that are or were current, oldest first."""
        return [name for name in self._names() if Layout(self.path / name).published.exists()]

    def check_pointer(self) -> None:
        published = self.published()  # Read before the pointer, because a writer moves the pointer first.
        if published and int(self.current() or 0) < int(published[-1]):
            raise self._lost_pointer("names an earlier generation")

    def lock_current(self) -> tuple[Layout, int] | None:
        """The current generation, and the descriptor of a reader's lock on it."""
        while name := self.current():
            with suppress(FileNotFoundError, BlockingIOError):
                descriptor = lock(self.path / name, shared=True)
                if self.current() == name:
                    return Layout(self.path / name), descriptor
                os.close(descriptor)
            if self.current() == name and not (self.path / name).is_dir():
                raise self._lost_pointer(f"names generation {name}, which is missing")
        return None

    def begin_next(self) -> Layout:
        number = 1 + max(map(int, self._names()), default=0)
        layout = Layout(self.path / f"{number:06d}")
        layout.root.mkdir()
        return layout

    def point_to(self, layout: Layout) -> None:
        write_whole(self.pointer, layout.root.name.encode())
        with suppress(OSError):  # The change has happened, and must not be reported as failed.
            layout.published.touch()

    def remove_unused(self) -> None:
        """For the writer, which alone knows that no generation is being written."""
        current = self.current()
        if not current or (self.path / current).is_dir():
            for name in set(self._names()) - {current}:
                with suppress(BlockingIOError, FileNotFoundError), locked(self.path / name):
                    shutil.rmtree(self.path / name, ignore_errors=True)

    def remove_superseded(self) -> None:
        """For a reader that has let go. It never fails: what it leaves, a later reader or writer removes."""
        with suppress(OSError, ValueError, GraphError):
            if (current := self.current()) and os.access(self.path, os.W_OK):
                self._remove_if_whole(current, (name for name in self._names() if int(name) < int(current)))

    def _remove_if_whole(self, current: str, earlier: Iterable[str]) -> None:
        """An earlier generation stays while the current one's inputs are damaged, since it may hold what was lost."""
        layout = Layout(self.path / current)
        for name in earlier:
            with suppress(BlockingIOError, FileNotFoundError), locked(self.path / name):
                if contents := Manifest.read(layout.manifest).contents:
                    Inspector(layout, contents).check(given=True)
                    shutil.rmtree(self.path / name, ignore_errors=True)

    def _names(self) -> list[str]:
        return sorted((path.name for path in self.path.glob("*") if path.name.isdecimal()), key=int)

    def _lost_pointer(self, cause: str) -> DamageError:
        remedy = "restore the graph from a backup, or load a JSONL export of it into a new folder"
        if published := self.published():
            remedy = f"write {published[-1]} into it, the latest generation that is there"
        return DamageError(self._graph_name, f"{self.pointer.name} {cause}; {remedy}")
