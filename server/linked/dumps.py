"""The dump of a generation: written once, by a process of its own, and sent from the disk even while it grows."""

import fcntl
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from flask import Response, abort, request, send_file

from kg.storage.generation import Generation
from kg.support import children
from server.linked.dataset import DUMP
from server.linked.dump_writer import NO_ROOM_MARK
from server.scratch import NoRoomError, room_needed
from server.state import fingerprint

_CHUNK_BYTES = 1 << 18
_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_BETWEEN_ATTEMPTS = 60
"""After a dump has filled the disk."""


class Dumps:
    """The web workers share `scratch`. A generation's folder there is locked for as long as its writer lives."""

    def __init__(self, scratch: Path) -> None:
        self._root = scratch / "dumps"

    def keep_only(self, generation: Generation) -> None:
        for folder in self._root.glob("*"):
            if folder.name != fingerprint(generation) and not _is_being_written(folder):
                shutil.rmtree(folder, ignore_errors=True)

    def response(self, generation: Generation) -> Response:
        tag = fingerprint(generation)
        target = self._root / tag / DUMP
        if target.exists():
            return send_file(target, "application/gzip", as_attachment=True, etag=tag)
        response = Response(iter(()), mimetype="application/gzip")
        response.implicit_sequence_conversion = False
        response.headers["Content-Disposition"] = f"attachment; filename={DUMP}"
        response.set_etag(tag)
        if request.if_none_match.contains_weak(tag):
            response.status_code = 304
        elif request.method != "HEAD":
            _require_room(target)
            with room_needed():
                _start_writer(generation, target)
            response.response = _follow(_opened(target), target)
        return response


def _require_room(target: Path) -> None:
    with suppress(FileNotFoundError):
        if time.time() - target.with_name(NO_ROOM_MARK).stat().st_mtime < _SECONDS_BETWEEN_ATTEMPTS:
            raise NoRoomError


def _start_writer(generation: Generation, target: Path) -> None:
    """Unless another has started."""
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = os.open(target.parent, os.O_RDONLY)
    try:
        while not _try_lock(lock, fcntl.LOCK_EX):  # Someone who only looks holds it for a moment.
            if _is_being_written(target.parent):
                return
        if not target.exists():
            for remains in target.parent.iterdir():
                remains.unlink()
            arguments = "server.linked.dump_writer", generation.layout.root, target, os.getpid()
            writer = children.start(*arguments, pass_fds=[lock])
            # The thread refers to the generation, which keeps a load from deleting it meanwhile.
            threading.Thread(target=lambda: (writer.wait(), generation), daemon=True).start()
    finally:
        os.close(lock)


def _opened(target: Path) -> BinaryIO:
    """The dump, or the temporary file that will become it, once that has its first piece."""
    while True:
        in_progress = _is_being_written(target.parent)
        for path in [*target.parent.glob(".*"), target] if in_progress else [target]:
            with suppress(FileNotFoundError):
                if path.stat().st_size > _CHUNK_BYTES or path == target:
                    return path.open("rb")
        if not in_progress:
            _require_room(target)
            abort(500, "the dump could not be written; the server's log says why")
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _follow(file: BinaryIO, target: Path) -> Iterator[bytes]:
    with file:
        while _is_being_written(target.parent):
            if chunk := file.read(_CHUNK_BYTES):
                yield chunk
            else:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        if not _has_become(file, target):
            # The connection breaks, so that no client takes a part for the whole.
            _require_room(target)
            raise RuntimeError("the dump's writer failed")
        yield from iter(lambda: file.read(_CHUNK_BYTES), b"")


def _has_become(file: BinaryIO, target: Path) -> bool:
    try:
        return os.path.samestat(target.stat(), os.fstat(file.fileno()))
    except FileNotFoundError:
        return False


def _is_being_written(folder: Path) -> bool:
    try:
        lock = os.open(folder, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        return not _try_lock(lock, fcntl.LOCK_SH)
    finally:
        os.close(lock)


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
