"""A new evidence source is one class and one entry in the list; and explanations are the model's own arithmetic."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pytest
from scipy.sparse import csr_array

from kg.documents import Document
from kg.model.candidates import Selection
from kg.model.evidence import SOURCES
from kg.model.model import EVEN_SCORE
from kg.model.ranker.network import Networks
from kg.model.renumbering import CLASS, by
from kg.model.source import EvidenceSource
from kg.model.version import model_version
from mathkg import Graph
from tests.corpora import code_of, invented_papers


@dataclass(frozen=True)
class Publishers(EvidenceSource):
    """The classes of the documents with the same DOI prefix, a field that no term holds."""

    kind = "publisher"
    signals: ClassVar = {"publisher": 0.01}
    proposals = 2

    counts: csr_array = field(metadata=by(None, CLASS))

    @staticmethod
    def number(document):
        return int(document.doi[3:7]) if document.doi else 0

    @classmethod
    def fit(cls, training, fitted):
        cells = np.array([(cls.number(document), row) for row, document in training.documents() if document.doi]).T
        return cls(csr_array((np.ones(cells.shape[1]), cells), (10_000, training.labels.shape[0])) @ training.labels)

    def read(self, batch):
        return self.counts[[self.number(document) for document in batch.documents]]

    def propose(self, batch):
        return batch.reading(Publishers)

    def measure(self, batch, candidates, earlier):
        return {"publisher": np.take_along_axis(batch.reading(Publishers).toarray(), candidates.classes, 1)}

    def explain(self, explained, contributions):
        return [{"label": f"its publisher prints {explained.names.code(number)}"} for number in explained.classes]


@pytest.fixture
def publishers():
    SOURCES.append(Publishers)
    model_version.cache_clear()
    yield
    SOURCES.remove(Publishers)
    model_version.cache_clear()


def test_a_source_is_fitted_into_an_existing_graph_heard_explained_and_renumbered(request, tmp_path):
    papers = invented_papers(400, wrong=0.5)
    graph = Graph(tmp_path / "g")
    graph.load([paper | {"doi": f"10.10{paper['classes'][0][:2]}/{paper['id']}"} for paper in papers])
    graph.close()
    request.getfixturevalue("publishers")
    title = " ".join(papers[0]["title"].split()[:1])
    unheard = {found["code"] for found in graph.answer(title=title, top=80)["classes"]}
    code = next(code for code in map(code_of, range(40)) if code not in unheard)
    asked = {"title": title, "doi": f"10.10{code[:2]}/new", "explain": True}

    answer = graph.answer(**asked)
    first = answer["classes"][0]
    assert (first["code"], first["evidence"][0]["label"]) == (code, f"its publisher prints {code}")
    assert sum(line["contribution"] for line in first["evidence"]) == pytest.approx(first["score"], abs=1e-8)
    assert graph.answer(**asked, engine="matrix") == answer
    (alone,) = graph.answer(**asked | {"title": "Qqq"}, top=1)["classes"]
    assert (alone["code"], sum(line["contribution"] for line in alone["evidence"])) == (
        code,
        pytest.approx(alone["score"]),
    )

    graph.load([{"id": "x", "keywords": ["glacier"], "classes": ["01A05"]}], refit=False)
    assert graph.answer(**asked) == answer


def test_the_prior_is_the_score_with_no_evidence(sample_graph, generation, examples):
    model, example = generation.model, examples[0]
    given = {"title": example["title"], "abstract": example["abstract"]}
    scored = model.score(model.read([Document(**given)]), Selection(model.edges.suggested[0]))
    floors = {name: floor for source in SOURCES for name, floor in source.signals.items()}
    context = [name for source in SOURCES for name in source.context]
    for found in Graph(sample_graph).answer(**given, explain=True)["classes"]:
        place = scored.candidates.classes[0].tolist().index(generation.class_number(found["code"]))
        features = [
            value if name in context else np.log(floors[name[:-5]]) if name.endswith(": log") else 0
            for name, value in zip(model.features.names, scored.features[0, place], strict=True)
        ]
        expected = model.networks.log_odds(np.array([features])).mean() + EVEN_SCORE
        prior = found["evidence"][-1]
        assert (prior["kind"], prior["contribution"]) == ("prior", pytest.approx(expected, abs=1e-4))


@pytest.mark.parametrize("factor", [7, 1.01])
def test_wrong_attributions_would_not_add_up(sample_graph, monkeypatch, factor):
    deeplift = Networks.deeplift
    monkeypatch.setattr(Networks, "deeplift", lambda *arguments: factor * deeplift(*arguments))
    first = Graph(sample_graph).answer(keywords=["black hole"], explain=True)["classes"][0]
    assert sum(line["contribution"] for line in first["evidence"]) != pytest.approx(first["score"], abs=0.01)
