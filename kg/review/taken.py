"""Which documents a graph has from its queues."""

from collections import defaultdict
from typing import NamedTuple

from kg.storage.corpus import Corpus, has_table

_TAKEN = """SELECT queue, place, confirmation, covered.row IS NULL AND covered.id IS NOT NULL
            FROM reviewed LEFT JOIN covered USING (id) WHERE reviewed.id IS NOT NULL"""


class Taken(NamedTuple):
    place: int
    confirmation: int
    """The line of the queue's log that confirmed it."""
    only_reviewed: bool
    """False where the graph has the work from a file as well."""


def taken_from_queues(corpus: Corpus) -> dict[str, list[Taken]]:
    """By the queue's name."""
    taken = defaultdict(list)
    if has_table(corpus.rows, "reviewed"):
        for queue, place, confirmation, only_reviewed in corpus.rows(_TAKEN):
            taken[queue].append(Taken(place, confirmation, bool(only_reviewed)))
    return dict(taken)
