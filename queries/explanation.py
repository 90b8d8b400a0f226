"""A class's score as a sum of parts that a person can read."""

import numpy as np
from scipy.sparse import csr_array

from kg.documents import Document
from kg.generation import Generation
from kg.sparse import cells_at, keeping
from kg.weights import STRENGTH_DIGITS, frequencies, strengths
from queries import reranking
from queries.answers import Evidence, SimilarDocument
from queries.engines import UNIT
from queries.mentions import Mentions
from queries.ranking import Ranked
from queries.signals import NO_EVIDENCE, SOURCES, Measured, compare, measure

SIMILAR_SHOWN = 3
_MOST_STRUCK = 40
_SHORT_CAPTION = 32
_DIGITS = 9
_NEGLIGIBLE = 5e-5
_WORDING = {
    # kind: (where it raises the score, where it lowers it)
    "caption": ("matches the caption", "matches the caption too loosely"),
    "similar": ("similar to {}", "only loosely similar to {}"),
    "companion": ("usually accompanies {}", "discounted as a mere companion of {}"),
    "branch": ("other classes of {} fit too", "has rivals in {}"),
}


class Explanation:
    """For one document. `parts` holds what each of its `terms` adds to each class in the graph."""

    def __init__(self, generation: Generation, document: Document, terms: csr_array, parts: csr_array) -> None:
        self._generation, self._terms, self._parts, self._year = generation, terms, parts, document.year
        self._mentions = Mentions(generation, document, terms.indices)
        self._shares = self._mentions.shares(terms.indices)
        self._lines = self._describe_mentions()

    def of(self, ranked: Ranked, shown: np.ndarray) -> list[list[Evidence]]:
        """The evidence for the candidates at the places `shown`, greatest first."""
        sums = self._shares @ self._parts_of(ranked.candidates[0, shown])
        if ranked.measured is None:
            return [_ordered(self._term_lines(column)) for column in sums.T]
        return self._of_reranking(ranked, ranked.measured, shown, sums)

    def _parts_of(self, classes: np.ndarray) -> np.ndarray:
        return cells_at(self._parts, np.arange(self._terms.nnz), classes) * UNIT

    def _of_reranking(
        self, ranked: Ranked, measured: Measured, shown: np.ndarray, sums: np.ndarray
    ) -> list[list[Evidence]]:
        """The model's arithmetic gives each kind of evidence its part.

        The terms' part is shared among the mentions in proportion to what the score loses when each is struck out.
        """
        features = measured.features[0, shown]
        baseline = features.copy()
        baseline[:, : len(SOURCES)] = NO_EVIDENCE
        added = reranking.attribute(self._generation.reranker, features, baseline)[:, : len(SOURCES)]
        from_terms = added @ (SOURCES == "terms")
        tried = np.argsort(-sums.sum(1), kind="stable")[:_MOST_STRUCK]
        effects = np.zeros_like(sums)
        effects[tried] = np.maximum(self._losses(ranked, measured, shown, tried) * np.sign(from_terms), 0)
        effects = np.where(effects.any(0), effects, sums)
        term_parts = effects / effects.sum(0) * from_terms
        term_parts[np.abs(term_parts) < _NEGLIGIBLE] = 0
        other_parts = {kind: np.round(added @ (kind == SOURCES), _DIGITS).tolist() for kind in _WORDING}

        others = _OtherEvidence(self._generation, measured, ranked.candidates[0], shown)
        explained = []
        for at, score in enumerate(ranked.scores[0, shown].tolist()):
            lines = self._term_lines(term_parts[:, at])
            lines += [
                others.line(kind, at, parts[at]) for kind, parts in other_parts.items() if abs(parts[at]) >= _NEGLIGIBLE
            ]
            rest = round(score - sum(line["contribution"] for line in lines), _DIGITS)
            prior: Evidence = {"kind": "prior", "label": "before any evidence", "contribution": rest}
            explained.append([*_ordered(lines), prior])
        return explained

    def _losses(self, ranked: Ranked, measured: Measured, shown: np.ndarray, tried: np.ndarray) -> np.ndarray:
        """Mentions by shown candidates: the fall in the score without the mention, candidates and neighbours kept."""
        edges, knowledge = self._generation.edges, self._generation.knowledge
        variants = self._without_each(tried)
        copies = np.zeros(variants.shape[0], np.int32)
        present = ranked.graph_scores[0] > 0
        left = cells_at(variants, np.arange(len(copies)), self._terms.indices) * 10**STRENGTH_DIGITS / self._terms.data
        graph_scores = np.zeros((len(copies), len(present)))
        graph_scores[:, present] = np.maximum(left @ self._parts_of(ranked.candidates[0, present]), UNIT)
        compared = compare(knowledge, variants, [self._year] * len(copies), measured.compared.neighbours)
        features = measure(edges, knowledge, compared, ranked.candidates[copies], graph_scores).features
        return ranked.scores[0, shown] - reranking.scores(self._generation.reranker, features[:, shown])

    def _without_each(self, tried: np.ndarray) -> csr_array:
        edges, mentions = self._generation.edges, self._mentions
        whole = frequencies(mentions.occurrences, mentions.terms, len(edges.hashes))
        known = np.flatnonzero(mentions.terms >= 0)
        cells = np.searchsorted(whole.indices, mentions.terms[known])
        weights = mentions.survivors(tried)[:, known] * mentions.occurrences.weights[known]
        remaining = np.concatenate([np.bincount(cells, row) for row in weights]).astype(np.float32)
        copies = whole[np.zeros(len(weights), np.int32)]
        return strengths(keeping(copies, remaining > 0, remaining), edges.idf, edges.hashes)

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

    def __init__(self, generation: Generation, measured: Measured, candidates: np.ndarray, shown: np.ndarray) -> None:
        knowledge, compared, classes = generation.knowledge, measured.compared, candidates[shown]
        support = cells_at(knowledge.companions, candidates, classes) * measured.leads[0, :, None]
        named = {"companion": candidates[support.argmax(0)], "branch": generation.edges.ancestors[0, classes]}
        self._scheme = generation.scheme
        self._codes = {kind: [generation.codes[number] for number in numbers] for kind, numbers in named.items()}

        order = np.argsort(-compared.similarities[0], kind="stable")
        neighbours, similarities = compared.neighbours[0, order], compared.similarities[0, order].tolist()
        labelled = cells_at(knowledge.example_labels, neighbours, classes)
        nearest = [np.flatnonzero(column)[:SIMILAR_SHOWN].tolist() for column in labelled.T]
        places = sorted({place for column in nearest for place in column})
        titles = generation.titles_at(knowledge.example_rows[neighbours[places]].tolist())
        similar: dict[int, SimilarDocument] = {
            place: {"id": identifier, "title": title, "similarity": round(similarities[place], 4)}
            for place, (identifier, title) in zip(places, titles, strict=True)
        }
        self._similar = [[similar[place] for place in column] for column in nearest]

    def line(self, kind: str, at: int, contribution: float) -> Evidence:
        line: Evidence = {"kind": kind, "label": "", "contribution": contribution}
        named = ""
        if kind == "similar":
            line["documents"] = found = self._similar[at]
            named = ", ".join(f"“{each['title']}”" if each["title"] else f"document {each['id']}" for each in found)
        elif kind in self._codes:
            line["code"] = code = self._codes[kind][at]
            caption = self._scheme.label(code)
            named = f"{code} ({caption})" if 0 < len(caption) <= _SHORT_CAPTION else code
        line["label"] = _WORDING[kind][contribution < 0].format(named)
        return line


def _ordered(lines: list[Evidence]) -> list[Evidence]:
    return sorted(lines, key=lambda line: -line["contribution"])
