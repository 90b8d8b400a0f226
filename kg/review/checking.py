"""Whether a graph's `review` folder holds what was written to it."""

from contextlib import suppress

from kg.errors import GraphError
from kg.review.journal import Journal
from kg.review.queues import Queue, queues
from kg.review.taken import Taken, taken_from_queues
from kg.review.uploads import damage
from kg.storage.folder import GraphFolder

_LOGS = ("links", "proposals", "submitted-batches")


def check_reviews(folder: GraphFolder) -> None:
    """Read every upload and log in full, and raise a `GraphError` for the first that is damaged."""
    if found := queues(folder):
        taken: dict[str, list[Taken]] = {}
        # A graph that cannot be opened is not this check's to report, and may be about to be rebuilt.
        with suppress(GraphError), folder.open() as generation:
            taken = taken_from_queues(generation.corpus)
        for queue in found:
            check_queue(queue, taken.get(queue.name, []))
    for name in _LOGS:
        Journal.of(folder, name).read()


def check_queue(queue: Queue, taken: list[Taken]) -> None:
    """What loads have taken shows a cut in a log that has no seal, or an older one put in its place."""
    queue.check()
    if any(one.confirmation > len(queue.entries) for one in taken):
        raise damage(queue.log.path, "lacks decisions that a load has taken")
