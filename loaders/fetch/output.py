"""The output folder: safe names, one writer for each download, and files that appear whole."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kg.errors import InputError, ServiceError

_PLAIN_NAME = re.compile(r"\w([\w .,+()-]{0,150}\w)?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


def target_in(folder: Path, name: str) -> Path:
    """Where a file named by a service goes. A name that could mean any other place is refused."""
    if not _PLAIN_NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name):
        raise ServiceError(f"the service names a file {name[:200]!r}, which is not a plain file name")
    return folder / name


@contextmanager
def writing_to(folder: Path, name: str) -> Iterator[None]:
    """Make the folder, keep a second fetch of `name` out of it, and report the disk's errors."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f".{name}.lock", blocking=False):
            yield
    except Timeout:
        raise InputError(f"another fetch of {name} is writing to this folder", folder) from None
    except FileExistsError:
        raise InputError("not a folder", folder) from None
    except OSError as error:
        raise InputError(f"cannot write here ({error.strerror or error})", error.filename or folder) from error


def partial_of(target: Path) -> Path:
    return target.with_name(f"{target.name}.part")
