"""Prediction: the one core behind the command, the Python API and the server."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from kg.documents import Document
from kg.generation import Generation
from kg.links import QID
from kg.parallel import batches
from kg.sparse import keeping
from kg.weights import query_strengths
from queries.answers import Answer, Level, Predecessor, Suggestion
from queries.engines import MatrixEngine, SparqlEngine, leading
from queries.explanation import Explanation
from queries.keywords import find_keywords
from queries.mentions import strike
from queries.options import Options
from queries.ranking import Ranked, rank_as_paper, rank_by_graph, rerank
from queries.signals import CANDIDATES, compare
from queries.trust import CALIBRATED_RANKERS, Profile, Promises, level_confidences, list_lengths

BATCH_SIZE = 128
_CONFIDENCE_DIGITS = 4


class Predictor:
    """Answers for one generation and one set of options. Cheap to make, and safe to share between threads."""

    def __init__(self, generation: Generation, options: Options | None = None) -> None:
        self.generation = generation
        self.options = options = options or Options()
        self._suggested = generation.edges.suggested[int(options.all_codes)]
        self._admitted = self._suggested & ~self._in_branches(options.exclude)
        if options.within:
            self._admitted &= self._in_branches(options.within)
        self._restricted = bool(options.within or options.exclude)
        self._sparql = SparqlEngine(generation, options.ranker == "paper")
        self._matrix = MatrixEngine(generation, options.ranker == "paper")
        self._promises: dict[tuple[str, Profile], tuple[float, float, list[str]]] = {}

    def one(self, document: Document) -> Answer:
        return self._answer([document], self.options.engine or "sparql")[0]

    def many(self, documents: Iterable[Document]) -> Iterator[Answer]:
        """One answer for each document, in order, as a stream."""
        engine = self.options.engine or "matrix"
        size = 1 if engine == "sparql" or self.options.explain else BATCH_SIZE
        return chain.from_iterable(self._answer(batch, engine) for batch in batches(documents, size))

    def _answer(self, documents: Sequence[Document], engine: str) -> list[Answer]:
        documents = [self._as_ranked(document) for document in documents]
        groups = defaultdict(list)
        for place, document in enumerate(documents):
            unfitted = self.options.ranker == "full" and not self._fitted[Profile.of(document)]
            groups["graph" if unfitted else self.options.ranker].append(place)
        answers: dict[int, Answer] = {}
        for ranker, places in groups.items():
            alike = [documents[place] for place in places]
            found = self._answer_by(ranker, alike, self._sparql if engine == "sparql" else self._matrix)
            answers.update(zip(places, found, strict=True))
        return [answers[place] for place in range(len(documents))]

    def _as_ranked(self, document: Document) -> Document:
        """The document with QIDs spelt out and struck terms gone; for the paper's ranker, with a text's keywords."""
        if any(QID.fullmatch(keyword.upper()) for keyword in document.keywords):
            document = replace(document, keywords=tuple(chain.from_iterable(map(self._spelt_out, document.keywords))))
        if self.options.ranker == "paper" and not document.keywords:
            found = chain.from_iterable(
                find_keywords(self.generation, text) for text in (document.title, document.abstract)
            )
            document = replace(document, keywords=tuple(dict.fromkeys(keyword.term.label for keyword in found)))
        return strike(document, self.options.without) if self.options.without else document

    def _spelt_out(self, keyword: str) -> list[str]:
        links = self.generation.links.to(keyword.upper()) if QID.fullmatch(keyword.upper()) else []
        return [link.keyword for link in links] or [keyword]

    def _answer_by(self, ranker: str, documents: list[Document], engine: MatrixEngine | SparqlEngine) -> list[Answer]:
        generation, options = self.generation, self.options
        strengths = generation.edges.strengths(documents)
        if ranker == "paper":
            starts = generation.counts.cooccurrences.indptr
            terms = keeping(strengths, starts[strengths.indices + 1] > starts[strengths.indices])
        else:
            terms = query_strengths(strengths, generation.edges.top_weights)
        count = max(CANDIDATES, options.top)
        if options.explain:
            parts = engine.parts(terms)
            sums = csr_array(parts.sum(axis=0)[None])
        else:
            sums = engine.sums(terms, options.all_codes, None if self._restricted else count)
        candidates, scores = self._candidates(sums, count)
        if ranker == "full":
            compared = compare(generation.knowledge, strengths, [document.year for document in documents])
            ranked = rerank(generation, candidates, scores, compared)
        else:
            ranked = (
                rank_by_graph(generation, candidates, scores)
                if ranker == "graph"
                else rank_as_paper(candidates, scores, terms)
            )

        answers, order = self._present(ranker, documents, ranked, np.diff(terms.indptr) > 0)
        if options.explain:
            (answer,) = answers
            answer["sparql"] = self._sparql.query(
                terms, limit=options.top, all_codes=options.all_codes, within=options.within, exclude=options.exclude
            )
            if len(shown := order[0, : len(answer["classes"])]):
                explanation = Explanation(generation, documents[0], terms.indices, parts)
                evidence = (
                    explanation.of_reranking(ranked, shown)
                    if ranker == "full"
                    else explanation.of_sums(candidates[0, shown])
                )
                for suggestion, lines in zip(answer["classes"], evidence, strict=True):
                    suggestion["evidence"] = lines
        return answers

    def _candidates(self, sums: csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Classes outside the wanted branches stay as rivals, so that a restriction makes no class look surer."""
        candidates, scores = leading(sums, self._suggested, count)
        if not self._restricted:
            return candidates, scores
        wanted, wanted_scores = leading(sums, self._admitted, count)
        wanted_scores[((wanted[:, :, None] == candidates[:, None]) & (scores[:, None] > 0)).any(2)] = 0
        return np.hstack([candidates, wanted]), np.hstack([scores, wanted_scores])

    def _present(
        self, ranker: str, documents: list[Document], ranked: Ranked, has_terms: np.ndarray
    ) -> tuple[list[Answer], np.ndarray]:
        """The answers, and for each the places of its classes among the candidates."""
        options = self.options
        branches = self.generation.edges.ancestors[:, ranked.candidates]
        if ranker == "paper":
            confidences = np.stack([ranked.confidences] * 3)
        else:
            calibration = self.generation.trust.level_calibration[CALIBRATED_RANKERS.index(ranker)]
            confidences = level_confidences(calibration, branches, ranked.confidences)
        eligible = (ranked.graph_scores > 0) & self._admitted[ranked.candidates]
        order = np.argsort(np.where(eligible, -ranked.scores, np.inf), axis=1, kind="stable")
        order = order if options.recall else order[:, : options.top]
        rows = np.arange(len(order))[:, None]
        numbers = np.concatenate([branches, ranked.candidates[None]])[:, rows, order].swapaxes(0, 1).tolist()
        confidences = confidences[:, rows, order].swapaxes(0, 1)
        rounded, scores = confidences.round(_CONFIDENCE_DIGITS).tolist(), ranked.scores[rows, order].tolist()

        answers = []
        for row, (document, count) in enumerate(zip(documents, eligible.sum(1).tolist(), strict=True)):
            threshold, share, messages = self._promise(ranker, Profile.of(document))
            if options.recall and count:
                count = min(count, int(list_lengths(confidences[row, 2:, :count], np.array([share]))[0, 0]))
            answer = self._listed(document, numbers[row], rounded[row], scores[row][:count])
            if options.precision:
                sure = count and confidences[row, options.level - 1, 0] >= threshold
                answer["decision"] = "auto" if sure else "review"
            if not count:
                messages = [self._why_empty(document, bool(has_terms[row]))]
            if messages:
                answer["message"] = "; ".join(messages)
            answers.append(answer)
        return answers, order

    def _listed(
        self, document: Document, numbers: list[list[int]], confidences: list[list[float]], scores: list[float]
    ) -> Answer:
        names, concepts = self._names, self.generation.scheme.concepts
        classes: list[Suggestion] = []
        for number, score, confidence in zip(numbers[2], scores, confidences[2], strict=False):
            code, label = names[number]
            classes.append({"code": code, "label": label, "score": score, "confidence": confidence})
            if retired := self.generation.scheme.predecessors.get(code):
                inherits: list[Predecessor] = [
                    {"code": old, "inferred": concepts[old].successors_inferred} for old in retired
                ]
                classes[-1]["inherits"] = inherits
        levels: list[Level] = []
        for level in (0, 1):
            branches: dict[int, float] = {}
            for number, confidence in zip(numbers[level][: len(scores)], confidences[level], strict=False):
                if confidence > branches.get(number, -1):
                    branches[number] = confidence
            levels.append(
                {
                    "level": level + 1,
                    "classes": [
                        {"code": names[n][0], "label": names[n][1], "confidence": c} for n, c in branches.items()
                    ],
                }
            )
        subjects = (suggestion["code"] for suggestion in classes if not concepts[suggestion["code"]].document_type)
        primary = next(subjects, classes[0]["code"] if classes else None)
        return {"id": document.id, "classes": classes, "primary": primary, "levels": levels}

    def _promise(self, ranker: str, profile: Profile) -> tuple[float, float, list[str]]:
        """The confidence needed for `auto`, the share of confidence that a list must hold, and what to say of them."""
        if (ranker, profile) not in self._promises:
            options, threshold, share, messages = self.options, np.inf, 1.0, []
            if ranker != options.ranker:
                messages.append(
                    f"ranked by `graph`: too few training documents {profile.described} to fit `full`, so confidences are rough"
                )
            if options.precision:
                promises = Promises(self.generation.trust, ranker, options.all_codes)
                threshold, message = promises.threshold(profile, options.level, options.precision)
                messages.append(message)
            if options.recall:
                share, message = Promises(self.generation.trust, ranker, options.all_codes).list_share(
                    profile, options.recall
                )
                messages.append(message)
            self._promises[ranker, profile] = threshold, share, [message for message in messages if message]
        return self._promises[ranker, profile]

    def _why_empty(self, document: Document, has_terms: bool) -> str:
        if not document.has_evidence:
            return "the document has no title, abstract, keywords or references"
        if not has_terms:
            return "the graph knows none of this document's terms"
        if self._restricted:
            return "no term of this document speaks for a class in the wanted branches"
        return "no term of this document speaks for a class that may be suggested"

    def _in_branches(self, codes: Sequence[str]) -> np.ndarray:
        inside = np.zeros(len(self._suggested), bool)
        for code in codes:
            self.generation.class_number(code)
            inside[[self.generation.class_numbers[below] for below in self.generation.scheme.branch(code)]] = True
        return inside

    @cached_property
    def _fitted(self) -> list[bool]:
        return self.generation.reranker.fitted_profiles.tolist()

    @cached_property
    def _names(self) -> "_Names":
        return _Names(self.generation, self.options.language)


class _Names(dict[int, tuple[str, str]]):
    """Each class's code and caption, looked up once."""

    def __init__(self, generation: Generation, language: str | None) -> None:
        self._generation, self._language = generation, language

    def __missing__(self, number: int) -> tuple[str, str]:
        code = self._generation.codes[number]
        return self.setdefault(number, (code, self._generation.scheme.label(code, self._language)))
