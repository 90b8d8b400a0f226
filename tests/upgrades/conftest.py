import json
import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def unpacked(tmp_path):
    """What `make_released_graph.py` made."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path / "released", filter="tar")
    return tmp_path / "released"


@pytest.fixture
def released(unpacked):
    return unpacked / "graph"


@pytest.fixture
def facts(unpacked):
    return json.loads((unpacked / "facts.json").read_text())
