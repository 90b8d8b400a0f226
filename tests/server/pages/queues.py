"""A small graph's queues, made without a server."""

from kg.documents import Document
from kg.review.queues import Queue
from kg.review.uploads import Arrival
from loaders.load import LoadOptions, load

KNOTS = {"id": "1", "title": "Knot groups", "abstract": "On fibred knots.", "classes": ["57K10"]}
PRIMES = {"id": "2", "title": "Twin primes", "classes": ["11N05"]}
FILE = [KNOTS, PRIMES]


def uploaded(folder, *documents, faults=(), confidential=False):
    arrivals = [(document, Arrival(at, at + 2, "", 0, False)) for at, document in enumerate(documents)]
    return Queue.create(folder, "upload.csv", arrivals, faults, confidential=confidential)


def confirm(queue, place=1, code="05C15"):
    queue.decide(place, "accept", code)
    queue.decide(place, "confirm")
    return queue


def confirmed(folder, identifier, title, code="05C15", **fields):
    return confirm(uploaded(folder, Document(identifier, title, **fields)), code=code)


def loaded(folder, *sources, **options):
    return load(folder, sources, LoadOptions(**options))


def held(folder):
    with folder.open() as generation:
        return {document.id: document for document in generation.corpus}


def files_with(folder, *texts):
    files = (file for file in folder.path.rglob("*") if file.is_file())
    return {file.name for file in files if any(text.encode() in file.read_bytes() for text in texts)}
