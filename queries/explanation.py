"""A class's score as a sum of parts that a person can read."""

import numpy as np
from scipy.sparse import csr_array

from kg.documents import Document
from kg.generation import Generation
from kg.sparse import keeping, with_values
from kg.weights import frequencies, query_strengths, strengths
from queries import reranking
from queries.answers import Evidence, SimilarDocument
from queries.engines import UNIT
from queries.mentions import Mentions
from queries.ranking import Ranked
from queries.signals import NO_EVIDENCE, SOURCES, compare, measure

SIMILAR_SHOWN = 3
_DIGITS = 9
_NEGLIGIBLE = 5e-5


class Explanation:
    """For one document. `parts` holds what each of its `terms` adds to each class in the graph."""

    def __init__(self, generation: Generation, document: Document, terms: np.ndarray, parts: csr_array) -> None:
        self._generation, self._parts, self._year = generation, parts, document.year
        self._mentions = Mentions(generation, document, terms)
        self._shares = self._mentions.shares(terms)
        self._lines = self._describe_mentions()

    def of_sums(self, classes: np.ndarray) -> list[list[Evidence]]:
        """The `graph` and `paper` rankers: each mention with the products of the terms that it holds."""
        return [_ordered(self._term_lines(column)) for column in self._sums(classes).T]

    def of_reranking(self, ranked: Ranked, shown: np.ndarray) -> list[list[Evidence]]:
        """The `full` ranker, for the candidates at the places `shown`.

        The model's arithmetic gives each kind of evidence its part. The terms' part is shared among the mentions
        in proportion to what the score loses when each is struck out.
        """
        assert ranked.measured is not None
        features = ranked.measured.features[0, shown]
        baseline = features.copy()
        baseline[:, : len(SOURCES)] = NO_EVIDENCE
        added = reranking.attribute(self._generation.reranker, features, baseline)[:, : len(SOURCES)]
        by_source = {source: added[:, source == SOURCES].sum(1) for source in dict.fromkeys(SOURCES.tolist())}
        from_terms = by_source.pop("terms")
        effects = np.maximum(self._losses(ranked, shown) * np.sign(from_terms), 0)
        effects = np.where(effects.any(0), effects, self._sums(ranked.candidates[0, shown]))
        term_parts = effects / effects.sum(0) * from_terms

        others = _OtherEvidence(self._generation, ranked, shown)
        explained = []
        for at, score in enumerate(ranked.scores[0, shown].tolist()):
            lines = self._term_lines(np.where(np.abs(term_parts[:, at]) < _NEGLIGIBLE, 0, term_parts[:, at]))
            for source, parts in by_source.items():
                if abs(parts[at]) >= _NEGLIGIBLE:
                    lines.append(others.line(source, at, round(float(parts[at]), _DIGITS)))
            rest = round(score - sum(line["contribution"] for line in lines), _DIGITS)
            explained.append(
                [*_ordered(lines), {"kind": "prior", "label": "before any evidence", "contribution": rest}]
            )
        return explained

    def _sums(self, classes: np.ndarray) -> np.ndarray:
        return self._shares @ self._parts[:, classes].toarray() * UNIT

    def _losses(self, ranked: Ranked, shown: np.ndarray) -> np.ndarray:
        """Mentions by shown candidates: the fall in the score without the mention, candidates and neighbours kept."""
        edges, mentions = self._generation.edges, self._mentions
        whole = frequencies(mentions.occurrences, mentions.terms, len(edges.hashes))
        known = np.flatnonzero(mentions.terms >= 0)
        cells = known, np.searchsorted(whole.indices, mentions.terms[known])
        by_term = csr_array((mentions.occurrences.weights[known], cells), (len(mentions.terms), whole.nnz))
        remaining = (mentions.survivors().astype(np.float32) @ by_term).ravel()
        copies = np.zeros(len(mentions.found), np.int32)
        variants = strengths(keeping(with_values(whole[copies], remaining), remaining > 0), edges.idf, edges.hashes)
        graph_scores = (query_strengths(variants, edges.top_weights) @ edges.weights).toarray()[
            :, ranked.candidates[0]
        ] * UNIT
        graph_scores = np.maximum(graph_scores, UNIT) * (ranked.graph_scores > 0)
        assert ranked.measured is not None
        knowledge, original = self._generation.knowledge, ranked.measured.compared
        compared = compare(knowledge, variants, [self._year] * len(copies), original.neighbours[copies])
        measured = measure(edges, knowledge, compared, ranked.candidates[copies], graph_scores)
        return ranked.scores[0, shown] - reranking.scores(self._generation.reranker, measured.features[:, shown])

    def _describe_mentions(self) -> list[Evidence]:
        generation, found = self._generation, self._mentions.found
        terms = {term.number: term for term in generation.vocabulary.at([m.term for m in found if m.term >= 0])}
        links = generation.links.among([term.name for term in terms.values()])
        lines = []
        for mention in found:
            line: Evidence = {"kind": mention.kind.label, "label": mention.spelling, "contribution": 0.0}
            if term := terms.get(mention.term):
                line["label"], line["term"] = term.label, generation.iris.term(term.path)
                if (link := links.get(term.name)) and link.qid:
                    line["qid"] = link.qid
            if mention.spans:
                line["spans"] = mention.spans
            lines.append(line)
        return lines

    def _term_lines(self, contributions: np.ndarray) -> list[Evidence]:
        parts = zip(self._lines, np.round(contributions, _DIGITS + 3).tolist(), strict=True)
        return [{**line, "contribution": part} for line, part in parts if part]


class _OtherEvidence:
    """Words for the evidence that is no single term."""

    def __init__(self, generation: Generation, ranked: Ranked, shown: np.ndarray) -> None:
        assert ranked.measured is not None
        knowledge, candidates = generation.knowledge, ranked.candidates[0]
        self._generation, self._classes = generation, candidates[shown]
        support = knowledge.companions[candidates][:, self._classes].toarray() * ranked.measured.leads[0, :, None]
        self._companions = candidates[support.argmax(0)]
        order = np.argsort(-ranked.measured.compared.similarities[0], kind="stable")
        neighbours, similarities = (
            ranked.measured.compared.neighbours[0, order],
            ranked.measured.compared.similarities[0, order].tolist(),
        )
        labelled = knowledge.example_labels[neighbours][:, self._classes].toarray()
        nearest = [np.flatnonzero(column)[:SIMILAR_SHOWN].tolist() for column in labelled.T]
        places = sorted({place for column in nearest for place in column})
        documents = generation.corpus.at(knowledge.example_rows[neighbours[places]].tolist())
        similar: dict[int, SimilarDocument] = {
            place: {"id": document.id, "title": document.title, "similarity": round(similarities[place], 4)}
            for place, document in zip(places, documents, strict=True)
        }
        self._similar = [[similar[place] for place in column] for column in nearest]

    def line(self, source: str, at: int, contribution: float) -> Evidence:
        line: Evidence = {"kind": source, "label": "matches the caption", "contribution": contribution}
        if source == "similar":
            line["documents"] = self._similar[at]
            names = (
                f"“{found['title']}”" if found["title"] else f"document {found['id']}" for found in self._similar[at]
            )
            line["label"] = f"similar to {', '.join(names)}"
        elif source == "companion":
            line["code"] = self._generation.codes[self._companions[at]]
            line["label"] = f"usually accompanies {line['code']}"
        elif source == "branch":
            line["code"] = self._generation.codes[self._generation.edges.ancestors[0, self._classes[at]]]
            line["label"] = f"support for its branch {line['code']}"
        return line


def _ordered(lines: list[Evidence]) -> list[Evidence]:
    return sorted(lines, key=lambda line: -line["contribution"])
