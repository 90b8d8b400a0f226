"""From ranked candidates to answers: the list of classes, its levels, and the decision."""

from collections.abc import Sequence

import numpy as np

from kg.documents import Document
from kg.generation import Generation
from queries.answers import Answer, Branch, Suggestion
from queries.options import Options
from queries.ranking import Ranked
from queries.trust import CALIBRATED_RANKERS, Profile, Promises, level_confidences, list_lengths, was_tried

_CONFIDENCE_DIGITS = 4


class Presenter:
    """For the answers of one ranker. `admitted` masks the classes that may be listed."""

    def __init__(self, generation: Generation, options: Options, ranker: str, admitted: np.ndarray) -> None:
        self._generation, self._options, self._ranker, self._admitted = generation, options, ranker, admitted
        self._names = _Names(generation, options.language)
        self._promises: dict[Profile, tuple[float, float, str]] = {}

    def present(
        self, documents: Sequence[Document], ranked: Ranked, has_terms: np.ndarray
    ) -> tuple[list[Answer], np.ndarray]:
        """The answers, and for each the places of its classes among the candidates."""
        options = self._options
        branches = self._generation.edges.ancestors[:, ranked.candidates]
        eligible = (ranked.graph_scores > 0) & self._admitted[ranked.candidates]
        order = np.argsort(np.where(eligible, -ranked.scores, np.inf), axis=1, kind="stable")
        order = order if options.recall else order[:, : options.top]
        rows = np.arange(len(order))[:, None]
        numbers = np.concatenate([branches, ranked.candidates[None]])[:, rows, order].swapaxes(0, 1).tolist()
        confidences = self._by_level(branches, ranked.confidences)[:, rows, order].swapaxes(0, 1)
        rounded, scores = confidences.round(_CONFIDENCE_DIGITS).tolist(), ranked.scores[rows, order].tolist()

        answers = []
        for row, (document, count) in enumerate(zip(documents, eligible.sum(1).tolist(), strict=True)):
            threshold, share, message = self._promise(Profile.of(document))
            if options.recall and count:
                count = min(count, int(list_lengths(confidences[row, 2:, :count], np.array([share]))[0, 0]))
            answer = self._listed(document, numbers[row], rounded[row], scores[row][:count])
            if options.precision:
                sure = count and confidences[row, options.level - 1, 0] >= threshold
                answer["decision"] = "auto" if sure else "review"
            if message := message if count else self._why_empty(document, bool(has_terms[row])):
                answer["message"] = message
            answers.append(answer)
        return answers, order

    def _by_level(self, branches: np.ndarray, confidences: np.ndarray) -> np.ndarray:
        if self._ranker not in CALIBRATED_RANKERS:
            return np.stack([confidences] * 3)
        calibration = self._generation.trust.level_calibration[CALIBRATED_RANKERS.index(self._ranker)]
        return level_confidences(calibration, branches, confidences)

    def _listed(
        self, document: Document, numbers: list[list[int]], confidences: list[list[float]], scores: list[float]
    ) -> Answer:
        """`numbers` and `confidences` are by level, and may be longer than `scores`."""
        scheme = self._generation.scheme
        classes: list[Suggestion] = []
        for number, score, confidence in zip(numbers[2], scores, confidences[2], strict=False):
            code, label = self._names[number]
            classes.append({"code": code, "label": label, "score": score, "confidence": confidence})
            if retired := scheme.predecessors.get(code):
                classes[-1]["inherits"] = [
                    {"code": old, "inferred": scheme.concepts[old].successors_inferred} for old in retired
                ]
        beside_first = (found["code"] for found, top in zip(classes, numbers[0], strict=False) if top == numbers[0][0])
        subjects = (code for code in beside_first if not scheme.concepts[code].document_type)
        return {
            "id": document.id,
            "classes": classes,
            "primary": next(subjects, classes[0]["code"] if classes else None),
            "levels": [
                {"level": level + 1, "classes": self._branches(numbers[level][: len(scores)], confidences[level])}
                for level in (0, 1)
            ],
        }

    def _branches(self, numbers: list[int], confidences: list[float]) -> list[Branch]:
        found: dict[int, Branch] = {}
        for number, confidence in zip(numbers, confidences, strict=False):
            if number not in found or confidence > found[number]["confidence"]:
                code, label = self._names[number]
                found[number] = {"code": code, "label": label, "confidence": confidence}
        return list(found.values())

    def _promise(self, profile: Profile) -> tuple[float, float, str]:
        """The confidence needed for `auto`, the share of confidence that a list must hold, and what to say of them."""
        if profile not in self._promises:
            options, threshold, share, messages = self._options, np.inf, 1.0, []
            if self._ranker != options.ranker:
                cause = f"too few training documents {profile.described} to fit `full`"
                messages.append(f"ranked by `graph`, with rough confidences: {cause}")
            elif self._ranker != "paper" and not was_tried(self._generation.trust, profile):
                messages.append(f"confidences are rough: too few training documents {profile.described}")
            if options.precision or options.recall:
                promises = Promises(self._generation.trust, self._ranker, options.all_codes)
            if options.precision:
                threshold, message = promises.threshold(profile, options.level, options.precision)
                messages.append(message)
            if options.recall:
                share, message = promises.list_share(profile, options.recall)
                messages.append(message)
            self._promises[profile] = threshold, share, "; ".join(filter(None, messages))
        return self._promises[profile]

    def _why_empty(self, document: Document, has_terms: bool) -> str:
        if not document.has_evidence:
            return "the document has no title, abstract, keywords or references"
        if not has_terms:
            known = "keywords" if self._ranker == "paper" else "terms"
            return f"the graph knows none of this document's {known}"
        if self._options.within or self._options.exclude:
            return "no term of this document speaks for a class in the wanted branches"
        return "no term of this document speaks for a class that may be suggested"


class _Names(dict[int, tuple[str, str]]):
    """Each class's code and caption, looked up once."""

    def __init__(self, generation: Generation, language: str | None) -> None:
        self._generation, self._language = generation, language

    def __missing__(self, number: int) -> tuple[str, str]:
        code = self._generation.codes[number]
        return self.setdefault(number, (code, self._generation.scheme.label(code, self._language)))
