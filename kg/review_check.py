"""Whether a graph's `review` folder holds what was written to it."""

from kg.folder import GraphFolder
from kg.journal import Journal
from kg.reviews import queues

_LOGS = ("links", "proposals", "submitted-batches")


def check_reviews(folder: GraphFolder) -> None:
    """Read every upload and log in full, and raise a `GraphError` for the first that is damaged."""
    for queue in queues(folder):
        queue.places("confirmed")
    for name in _LOGS:
        Journal.of(folder, name).read()
