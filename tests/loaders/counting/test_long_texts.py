"""Work is cut up by the length of its text, so long documents need no more memory than short ones."""

import random
import tracemalloc

from loaders.counting import partitions
from mathkg import Graph
from tests.corpora import invented_papers, invented_words


def test_a_job_holds_only_so_much_text(tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "PARTITION_CHARACTERS", 100_000)
    draw, words, steps = random.Random(0), invented_words("long", 3000), []
    papers = [paper | {"abstract": " ".join(draw.choices(words, k=5000))} for paper in invented_papers(12)]
    graph = Graph(tmp_path / "g")
    graph.load(papers, progress=lambda stage, done, total: stage == "Finding terms" and steps.append(done))
    assert steps == [0, 2, 4, 6, 8, 10, 12]

    def peak(count):
        tracemalloc.start()
        assert len(list(graph.answer_all((papers * 4)[:count]))) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(48) < 2 * peak(12)
