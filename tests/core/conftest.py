import pytest

from mathkg import Graph
from tests.support import sample_records


@pytest.fixture
def graph(sample_graph):
    return Graph(sample_graph)


@pytest.fixture
def records():
    """Few enough to load in a moment."""
    return sample_records()[::8]


@pytest.fixture
def content(tmp_path):
    """A graph's triples, provenance aside."""

    def triples(graph):
        graph.export(tmp_path / "content.nt")
        lines = (tmp_path / "content.nt").read_text().split("\n")
        return {line for line in lines if "/load/" not in line.partition(" ")[0]}

    return triples
