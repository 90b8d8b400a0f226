"""Locks on folders. The system releases them when their process ends, however it ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def lock(folder: Path, *, shared: bool = False, wait: bool = False) -> int:
    """A descriptor that holds the lock until it is closed. Unless it may wait, a taken lock is a `BlockingIOError`."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def locked(folder: Path, *, wait: bool = False) -> Iterator[None]:
    descriptor = lock(folder, wait=wait)
    try:
        yield
    finally:
        os.close(descriptor)
