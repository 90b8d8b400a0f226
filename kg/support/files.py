"""Writing files so that they are there whole or not at all, and for their owner alone where they must be."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700

_TEMPORARY = ".mathkg-{}.part"


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """An empty file beside `path`, which takes its place if the block ends without an error.

    It is locked while its writer lives. So those that killed writers left in the folder are known, and deleted.
    """
    _sweep(path.parent)
    temporary = path.with_name(_TEMPORARY.format(os.urandom(8).hex()))
    try:
        with _locked_new_file(temporary, PRIVATE_FILE if private else 0o666):
            yield temporary
            temporary.replace(path)
    except OSError as error:
        if error.filename == str(temporary):
            error.filename = str(path)
        raise


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    with _opened(path, os.O_RDONLY) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _locked_new_file(path: Path, mode: int) -> Iterator[None]:
    while True:
        with _opened(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode) as descriptor:
            try:
                with suppress(OSError):  # Where a file system has no locks, no sweep gets one either.
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                if path.exists():  # Else a sweep came before the lock.
                    yield
                    return
            finally:
                path.unlink(missing_ok=True)


def _sweep(folder: Path) -> None:
    for path in folder.glob(_TEMPORARY.format("*")):
        with suppress(OSError), _opened(path, os.O_WRONLY | os.O_NOFOLLOW | os.O_NONBLOCK) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()


@contextmanager
def _opened(path: Path, flags: int, mode: int = PRIVATE_FILE) -> Iterator[int]:
    descriptor = os.open(path, flags, mode)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
