"""Private temporary folders. Each is locked while its processes live, and the next start sweeps the others."""

import errno
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kg.errors import MathKGError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_PREFIX = "mathkg-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Forked processes share the lock, and only the one that made the folder deletes it."""
    _sweep()
    with room_needed():
        folder, lock = _locked_new_folder()
    maker = os.getpid()
    try:
        yield folder
    finally:
        if os.getpid() == maker:
            shutil.rmtree(folder, ignore_errors=True)
            os.close(lock)


@contextmanager
def room_needed() -> Iterator[None]:
    """Around code that writes only to the temporary folder."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise NoRoomError(error.errno) from None


class NoRoomError(MathKGError):
    def __init__(self, number: int = errno.ENOSPC) -> None:
        super().__init__(f"the temporary folder is full ({os.strerror(number).lower()}); free it, or set TMPDIR")


def _locked_new_folder() -> tuple[Path, int]:
    while True:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        with suppress(FileNotFoundError):  # Another process's sweep may come before the lock.
            lock = os.open(folder, os.O_RDONLY)
            with suppress(OSError):  # Where a file system has no locks, no sweep gets one either.
                fcntl.flock(lock, fcntl.LOCK_SH)
            if folder.exists():
                return folder, lock
            os.close(lock)


def _sweep() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(lock).st_uid == os.geteuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
            finally:
                os.close(lock)
