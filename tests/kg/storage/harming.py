"""Ways to damage a graph's files."""

import os
from contextlib import contextmanager

FILE_NAME = "under-embargo.jsonl"


def _flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0x10
    path.write_bytes(data)


HARMS = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut": lambda path: os.truncate(path, path.stat().st_size // 2),
    "flipped": _flip,
    "grown": lambda path: path.write_bytes(path.read_bytes() + b"\xff"),
}


@contextmanager
def harmed(path, harm):
    """Afterwards the file is restored, as from a backup."""
    data, status = path.read_bytes(), path.stat()
    HARMS[harm](path)
    yield
    path.write_bytes(data)
    path.chmod(status.st_mode)


def current(folder):
    return folder / "generations" / (folder / "CURRENT").read_text()


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())
