"""Tables that look behind the averages, class by class (Barthel et al. 2013, sections 4 and 5)."""

from bisect import bisect_right
from collections import Counter, defaultdict
from statistics import fmean

import numpy as np

from kg.model.evidence.neighbours import Neighbours
from queries.evaluation.metrics import Tally, share
from queries.evaluation.outcomes import MOST_SIMILAR
from queries.evaluation.results import CLASS, TOP, Results
from queries.evaluation.table import ReportTable

_EXAMPLE_RANGES = {0: "0", 1: "1–2", 3: "3–9", 10: "10–29", 30: "30–99", 100: "100–999", 1000: "1,000+"}


def levels(results: Results) -> ReportTable:
    """Macro F1 is the mean over the classes that are true of a test document."""
    rows = []
    for level in results.levels:
        tallies = results.tallies(level).values()
        first = fmean(
            not results.at_level(o.true, level).isdisjoint(o.suggested.assigned[level - 1][:1])
            for o in results.outcomes
        )
        f1s = [tally.f1 for tally in tallies if tally.true]
        rows.append((level, len(f1s), first, *Tally.total(tallies).scores, fmean(f1s)))
    return ReportTable("level classes first_right micro_precision micro_recall micro_f1 macro_f1", rows)


def classes(results: Results) -> ReportTable:
    rows = (
        (level, code, results.scheme.label(code), results.scheme.concepts[code].current, *tally, *tally.scores)
        for level in results.levels
        for code, tally in results.tallies(level).items()
    )
    return ReportTable("level code label current documents assigned right precision recall f1", rows)


def training_examples(results: Results) -> ReportTable:
    """The classes, grouped by their number of documents in the graph."""
    tallies, starts = results.tallies(CLASS), list(_EXAMPLE_RANGES)
    listed = Counter(code for o in results.outcomes for code in o.suggested.codes if code in o.true)
    groups = defaultdict(list)
    for code in tallies:
        groups[starts[bisect_right(starts, results.training_documents(code)) - 1]].append(code)
    rows = []
    for start in sorted({0, *groups}):
        codes = groups[start]
        total = Tally.total(tallies[code] for code in codes)
        found = share(sum(listed[code] for code in codes), total.true)
        scores = total.scores if codes else (None,) * 3
        rows.append((_EXAMPLE_RANGES[start], sum(tallies[code].true > 0 for code in codes), total.true, found, *scores))
    return ReportTable("examples classes true recall_at_10 precision recall f1", rows)


def confusion(results: Results) -> ReportTable:
    """For each true top-level class, the wrong ones in which its documents' first suggestions lie; commonest first."""
    sizes, mistakes = Counter[str](), Counter[tuple[str, str]]()
    for outcome in results.outcomes:
        true = results.at_level(outcome.true, TOP)
        sizes.update(true)
        for given in results.at_level(outcome.suggested.codes[:1], TOP) - true:
            mistakes.update((code, given) for code in true)
    label = results.scheme.label
    rows = (
        (true, label(true), given, label(given), count, count / sizes[true])
        for (true, given), count in sorted(mistakes.items(), key=lambda pair: (-pair[1], pair[0]))
    )
    return ReportTable("true_code true_label suggested_code suggested_label documents share", rows)


def similar_documents(results: Results) -> ReportTable:
    """How often the k-th most similar document of the graph has one of the test document's classes."""
    generation = results.generation
    labels, numbers = generation.model.source(Neighbours).labels, generation.class_numbers
    branches = [*generation.edges.ancestors, np.arange(len(numbers))]
    compared = np.zeros(MOST_SIMILAR, int)
    sharing = {level: np.zeros(MOST_SIMILAR, int) for level in results.levels}
    for outcome in results.outcomes:
        assert outcome.similar is not None
        theirs = labels[outcome.similar]
        ranks = np.arange(len(outcome.similar)).repeat(np.diff(theirs.indptr))
        compared[: len(outcome.similar)] += 1
        for level, counts in sharing.items():
            is_true = np.zeros(len(numbers), bool)
            is_true[[numbers[code] for code in results.at_level(outcome.true, level) if code in numbers]] = True
            counts += np.bincount(ranks[is_true[branches[level - 1][theirs.indices]]], minlength=MOST_SIMILAR) > 0
    rows = (
        (level, rank + 1, int(compared[rank]), share(counts[rank], compared[rank]))
        for level, counts in sharing.items()
        for rank in np.flatnonzero(compared).tolist()
    )
    return ReportTable("level k documents share", rows)
