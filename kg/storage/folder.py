"""A graph on disk: immutable generations, and a pointer to the current one."""

import fcntl
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from kg.errors import DamageError, GraphError
from kg.storage.contents import record
from kg.storage.layout import Layout
from kg.storage.versions import current_versions
from kg.support.files import PRIVATE_FILE, PRIVATE_FOLDER, flush

if TYPE_CHECKING:
    from kg.storage.generation import Generation
    from kg.storage.manifest import Manifest

FORMAT_VERSION = 1

_MARK = orjson.dumps({"format": FORMAT_VERSION})


class GraphFolder:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser().absolute()
        self.name = str(path)
        self._marker = self.path / "mathkg.json"
        self._pointer = self.path / "CURRENT"
        self._generations = self.path / "generations"
        self._rejected = self.path / "rejected"

    def current_name(self) -> str:
        """The name of the current generation."""
        try:
            name = self._pointer.read_bytes().strip()
        except (FileNotFoundError, NotADirectoryError):
            self._check_format()
            if not self._published():
                raise GraphError(f"{self.name} holds no documents yet; `mathkg load` adds them") from None
            if self._pointer.exists():  # The first load has just ended.
                return self.current_name()
            raise self._lost_pointer("is missing") from None
        if not name.isdigit():
            raise self._lost_pointer("names no generation")
        return name.decode()

    def check_pointer(self) -> None:
        """Raise unless the folder is marked as a graph, and points to its latest generation."""
        self._check_format()
        published = self._published()  # Before the pointer, which a writer moves first.
        if published and int(self.current_name()) < int(published[-1]):
            raise self._lost_pointer("names an earlier generation")

    def is_current(self, generation: "Generation") -> bool:
        """A graph that was deleted and loaded afresh has the same names, but other folders."""
        with suppress(FileNotFoundError):
            return os.path.samestat(generation.folder_status, (self._generations / self.current_name()).stat())
        return False

    def open(self, *, checked: bool = True) -> "Generation":
        """The current generation, which stays on disk until it is closed."""
        from kg.storage.generation import Generation

        self._check_format()
        name, lock = self._lock_current()
        generation = Generation(Layout(self._generations / name), lock)
        if checked:
            with ExitStack() as on_failure:
                on_failure.enter_context(generation).check_quickly()
                on_failure.pop_all()
        return generation

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator["Draft"]:
        """The right to write, and an empty generation that is thrown away unless it is published.

        The previous generation's inputs and the review folder are whole. Check whatever else is taken from it.
        """
        from kg.review.checking import check_reviews

        made_folder = create and not self.path.exists()
        if made_folder:
            self.path.mkdir(parents=True)
        fresh = create and self.path.is_dir() and not any(self.path.iterdir())
        if not fresh:
            self._check_format()
        try:
            lock = _lock(self.path, fcntl.LOCK_EX)
        except BlockingIOError:
            raise GraphError(f"another process is writing to {self.name}; try again when it has finished") from None
        with ExitStack() as cleanup:
            cleanup.callback(os.close, lock)
            cleanup.enter_context(self._explaining_failed_writes())
            if fresh:
                cleanup.callback(self._undo_creation, made_folder)
                _write_durably(self._marker, _MARK, in_place=True)
            self._generations.mkdir(exist_ok=True)
            previous = None
            if self._pointer.exists() or self._published():
                # Before anything is deleted, since an earlier generation may hold what this one has lost.
                previous = self.open(checked=False)
                cleanup.callback(previous.close)
                self.check_pointer()
                previous.check_given()
            check_reviews(self)
            self._remove_unused()
            cleanup.callback(self._remove_unused)
            if previous:
                cleanup.callback(previous.close)  # Its lock must be gone before the removal.
            if self._rejected.is_dir():
                self._rejected.chmod(PRIVATE_FOLDER)
            number = 1 + max(map(int, self._generation_names()), default=0)
            layout = Layout(self._generations / f"{number:06d}")
            layout.root.mkdir()
            layout.scratch.mkdir(PRIVATE_FOLDER)
            cleanup.callback(shutil.rmtree, layout.scratch, ignore_errors=True)
            yield Draft(layout, previous, self._pointer)

    @contextmanager
    def _explaining_failed_writes(self) -> Iterator[None]:
        def pointed() -> str | None:
            return self.current_name() if self._pointer.exists() else None

        before = pointed()
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            outcome = "could not be written and is unchanged" if pointed() == before else "has changed, but"
            raise GraphError(f"{self.name} {outcome}: {error}") from error

    def _check_format(self) -> None:
        if not self.path.exists():
            raise GraphError(f"there is no graph at {self.name}; `mathkg load` creates one")
        try:
            version = orjson.loads(self._marker.read_bytes())["format"]
        except (FileNotFoundError, NotADirectoryError, KeyError, TypeError, ValueError):
            version = None
        if not isinstance(version, int) or version < 1:
            if self._published():
                cause = "cannot be read" if self._marker.exists() else "is missing"
                raise DamageError(self.name, f"{self._marker.name} {cause}; write {_MARK.decode()} into it")
            raise GraphError(f"{self.name} is not a mathkg graph; name a graph, or a new or empty folder")
        if version != FORMAT_VERSION:
            raise GraphError(
                f"{self.name} has format {version}, and this mathkg reads {FORMAT_VERSION}; upgrade mathkg"
            )

    def _lock_current(self) -> tuple[str, int]:
        while True:
            name = self.current_name()
            with suppress(FileNotFoundError, BlockingIOError):
                lock = _lock(self._generations / name, fcntl.LOCK_SH)
                if self.current_name() == name:
                    return name, lock
                os.close(lock)
            if self.current_name() == name and not (self._generations / name).is_dir():
                raise self._lost_pointer(f"names generation {name}, which is missing")

    def _lost_pointer(self, cause: str) -> DamageError:
        remedy = "restore the graph from a backup, or load a JSONL export of it into a new folder"
        if published := self._published():
            remedy = f"write {published[-1]} into it, the latest generation that is there"
        return DamageError(self.name, f"{self._pointer.name} {cause}; {remedy}")

    def _generation_names(self) -> list[str]:
        return sorted((path.name for path in self._generations.glob("*") if path.name.isdecimal()), key=int)

    def _published(self) -> list[str]:
        return [name for name in self._generation_names() if Layout(self._generations / name).published.exists()]

    def _remove_unused(self) -> None:
        current = self.current_name() if self._pointer.exists() or self._published() else None
        if current and not (self._generations / current).is_dir():
            return
        for name in set(self._generation_names()) - {current}:
            with suppress(BlockingIOError):
                lock = _lock(self._generations / name, fcntl.LOCK_EX)
                shutil.rmtree(self._generations / name, ignore_errors=True)
                os.close(lock)

    def _undo_creation(self, made_folder: bool) -> None:
        if not self._pointer.exists():
            for made in (self._generations, self._rejected):
                shutil.rmtree(made, ignore_errors=True)
            self._marker.unlink(missing_ok=True)
            if made_folder:
                with suppress(OSError):
                    self.path.rmdir()


class Draft:
    """A generation that is being written."""

    def __init__(self, layout: Layout, previous: "Generation | None", pointer: Path) -> None:
        self.layout, self.previous, self._pointer = layout, previous, pointer

    def require_previous(self) -> "Generation":
        if not self.previous:
            raise GraphError(f"{self._pointer.parent} holds no documents yet; `mathkg load` adds them")
        return self.previous

    def publish(self, manifest: "Manifest") -> None:
        """Record and flush every file, then make this the current generation in one step."""
        layout, previous = self.layout, self.previous
        contents = record(layout, previous.inspector if previous else None)
        replace(manifest, versions=current_versions(), contents=contents).write(layout.manifest)
        for path in [*layout.root.rglob("*"), layout.root, layout.root.parent]:
            if layout.scratch not in path.parents:
                flush(path)
        # The first release let everyone read the documents. `link` shares that file, and a reader may keep it.
        layout.documents.chmod(PRIVATE_FILE)
        _write_durably(self._pointer, layout.root.name.encode())
        with suppress(OSError):
            layout.published.touch()
            if previous:
                previous.layout.documents.chmod(PRIVATE_FILE)


def _lock(folder: Path, mode: int) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _write_durably(path: Path, data: bytes, *, in_place: bool = False) -> None:
    written = path if in_place else path.with_suffix(".new")
    written.write_bytes(data)
    flush(written)
    written.replace(path)
    flush(path.parent)
