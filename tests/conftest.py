import shutil

import pytest
from hypothesis import settings

from kg.folder import GraphFolder
from tests.support import SAMPLE, SHARED_DATA, mathkg

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def sample_graph(tmp_path_factory):
    """The folder of a graph of the bundled sample. Tests must not change it."""
    folder = tmp_path_factory.mktemp("sample") / "graph"
    mathkg("load", folder, SAMPLE / "documents.jsonl", "--scheme", SAMPLE / "classes.tsv")
    return folder


@pytest.fixture
def graph_copy(sample_graph, tmp_path):
    """A graph of the sample that a test may change."""
    return shutil.copytree(sample_graph, tmp_path / "graph")


@pytest.fixture(scope="session")
def generation(sample_graph):
    with GraphFolder(sample_graph).open() as opened:
        yield opened


@pytest.fixture(scope="session")
def zbmath_graph(shared_data, tmp_path_factory):
    """The folder of a graph of the zbMATH keywords, with MSC2020. Tests must not change it."""
    folder = tmp_path_factory.mktemp("zbmath") / "graph"
    mathkg("load", folder, shared_data / "zbmath/keywords-train.csv.gz", "--scheme", shared_data / "msc/MSC_2020.csv")
    return folder
