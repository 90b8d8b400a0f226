"""What loads have published of the queues, and what they will hold back."""

from contextlib import suppress
from typing import NamedTuple

from kg.errors import GraphError
from kg.review.checking import check_queue
from kg.review.queues import Queue, queues
from kg.review.taken import Taken, taken_from_queues
from kg.storage.generation import Generation
from loaders.reviews.confidential import ConfidentialPapers
from server.state import current_generation, live_graph, per_generation


class Standing(NamedTuple):
    queue: Queue
    held_back: int
    """How many confirmed documents are confidential, here or in another queue."""
    taken: list[Taken]
    leaving: list[Taken]
    """Those of `taken` that are confidential now."""


@per_generation
def taken(generation: Generation) -> dict[str, list[Taken]]:
    return taken_from_queues(generation.corpus)


def confidential_papers() -> ConfidentialPapers:
    """Of the queues that can be read. While one cannot, no load takes anything."""
    papers = ConfidentialPapers()
    for queue in queues(live_graph().folder):
        with suppress(GraphError):
            papers.add(queue)
    return papers


def of_queue(queue: Queue, confidential: ConfidentialPapers) -> Standing:
    check_queue(queue, published := taken(current_generation()).get(queue.name, []))
    held = set(confidential.held_back(queue))
    leaving = [one for one in published if queue.upload.confidential or one.place in held]
    return Standing(queue, len(held), published, leaving)


def of_all_queues() -> tuple[list[Standing], list[str]]:
    """The whole queues, newest first, and what is wrong with each of the others."""
    standings, damages, confidential = [], [], confidential_papers()
    for queue in queues(live_graph().folder):
        try:
            standings.append(of_queue(queue, confidential))
        except GraphError as error:
            damages.append(str(error))
    listed = [standing for standing in standings if standing.queue.upload.arrivals]
    return sorted(listed, key=lambda standing: standing.queue.upload.uploaded, reverse=True), damages
