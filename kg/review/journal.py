"""People's decisions, in append-only logs that lie outside the generations and so stay writable during a load."""

import fcntl
import os
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import orjson

from kg.errors import GraphError
from kg.review.begun import note_begun, require_not_lost
from kg.review.seals import Seal
from kg.storage.folder import GraphFolder
from kg.support.clock import now
from kg.support.files import PRIVATE_FILE, flush, make_private_folder, write_whole

Entry = dict[str, Any]


def review_path(folder: GraphFolder, name: str) -> Path:
    return folder.path / "review" / name


def stamped(entries: Iterable[Mapping[str, Any]]) -> list[Entry]:
    """Each with `entry`, its unique id, and `time`."""
    time = now()
    return [{**entry, "entry": uuid.uuid4().hex, "time": time} for entry in entries]


def as_lines(entries: Iterable[Entry]) -> bytes:
    return b"".join(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE) for entry in entries)


class Journal:
    """A JSON Lines file that only its owner can read. Any number of threads and processes may use it at once.

    A seal beside it records what it holds. The seal is written second, so a crash leaves the log longer, never shorter.
    """

    def __init__(self, path: Path, remedy: str = "", *, noted: bool = False) -> None:
        """`remedy` ends the message on damage. A `noted` log is missed even when its seal is lost with it."""
        self._noted = noted
        self.path, self._seal = path, path.with_suffix(".seal")
        self._remedy = remedy or (
            f"restore it and {self._seal.name} from a backup, or delete {self._seal.name} to go on with what is left"
        )

    @classmethod
    def of(cls, folder: GraphFolder, name: str) -> "Journal":
        """The graph's log `review/NAME.jsonl`."""
        return cls(review_path(folder, f"{name}.jsonl"), noted=True)

    @property
    def was_begun(self) -> bool:
        """Whether it is there and was ever written or sealed."""
        return self.path.exists() and (self._seal.exists() or self.path.stat().st_size > 0)

    def append(self, entry: Mapping[str, Any]) -> Entry:
        """The entry as written, with `entry`, its unique id, and `time`. It is on disk when this returns."""
        return self.extend([entry])[0]

    def extend(self, entries: Iterable[Mapping[str, Any]]) -> list[Entry]:
        """`append` for many, with one flush."""
        if written := stamped(entries):
            self._write(as_lines(written))
        return written

    def seal(self) -> None:
        """Record what the log holds now, even if it is empty."""
        self._write(b"")

    def read(self) -> list[Entry]:
        """Every entry, oldest first. A last line that a crash cut short was never confirmed, and is left out."""
        try:
            seal = self._read_seal()  # First, since the log may grow meanwhile.
            if not self.path.exists():
                return []
            with self.path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                data = file.read()
        except OSError as error:
            raise GraphError(f"{error.filename or self.path} cannot be read: {error.strerror}") from error
        self._check(seal, data)
        *lines, tail = data.split(b"\n")
        entries = []
        for number, line in enumerate(lines, 1):
            if (entry := _parsed(line)) is not None:
                entries.append(entry)
            elif line.strip():
                raise GraphError(f"{self.path}, line {number}: this is not a JSON object; mend or delete the line")
        return entries if (last := _parsed(tail)) is None else [*entries, last]

    def _read_seal(self) -> Seal | None:
        """A log of format 1 has none."""
        if self._noted and not self.path.exists():
            require_not_lost(self.path)
        try:
            seal = msgspec.json.decode(self._seal.read_bytes(), type=Seal)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            raise GraphError(
                f"{self._seal} is damaged; restore it from a backup, or delete it to take {self.path.name} as it is"
            ) from None
        if not self.path.exists():
            raise GraphError(f"{self.path} is missing; {self._remedy}")
        return seal

    def _check(self, seal: Seal | None, data: bytes) -> None:
        if seal and (fault := seal.fault(data)):
            raise GraphError(f"{self.path} {fault}; {self._remedy}")

    def _write(self, data: bytes) -> None:
        try:
            make_private_folder(self.path.parent)
            self._read_seal()  # It raises if the log is lost, which opening would hide.
            descriptor = os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT, PRIVATE_FILE)
            with os.fdopen(descriptor, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                self._add(descriptor, file.read(), data)
        except OSError as error:
            raise GraphError(f"{self.path} cannot be written: {error.strerror}") from error
        if self._noted:
            note_begun(self.path)

    def _add(self, descriptor: int, held: bytes, data: bytes) -> None:
        self._check(self._read_seal(), held)
        if tail := held.rpartition(b"\n")[2]:
            if _parsed(tail) is None:
                os.ftruncate(descriptor, len(held := held.removesuffix(tail)))
            else:
                data = b"\n" + data
        seal = Seal.of(held + data)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
            os.fsync(descriptor)
            if not held:
                flush(self.path.parent)
            write_whole(self._seal, orjson.dumps(seal), private=True)
        except OSError:
            os.ftruncate(descriptor, len(held))
            raise


def _parsed(line: bytes) -> Entry | None:
    try:
        entry = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return entry if isinstance(entry, dict) else None
