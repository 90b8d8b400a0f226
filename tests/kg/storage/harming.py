"""Ways to damage a graph's files, and to turn a graph into one of the first release."""

import json
import os
from contextlib import contextmanager

from pyoxigraph import Literal, NamedNode, Quad, Store

from kg.storage.folder import GraphFolder

LABEL = NamedNode("http://www.w3.org/2000/01/rdf-schema#label")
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


def as_first_released(folder):
    """With no checksums and no table of titles, with its input's name, and readable by all."""
    with GraphFolder(folder).open() as generation:
        layout, load = generation.layout, NamedNode(generation.iris.load(1))
    manifest = json.loads(layout.manifest.read_text())
    del manifest["contents"], manifest["checksum"]
    manifest["loads"][0]["files"] = [FILE_NAME]
    layout.manifest.write_text(json.dumps(manifest))
    layout.titles.unlink()
    layout.documents.chmod(0o644)
    store = Store(layout.store)
    (label,) = store.quads_for_pattern(load, LABEL, None)
    store.remove(label)
    store.add(Quad(load, LABEL, Literal(f"load {FILE_NAME}")))
    store.flush()
    return folder
