"""Time publishing to a fresh Virtuoso on loopback, and predicting through it, beside the local store.

python -m benchmarks.endpoint GRAPH DOCUMENTS [--count 100]
"""

import argparse
import resource
import statistics
import tempfile
import time
from itertools import islice
from pathlib import Path

from kg.storage.folder import GraphFolder
from loaders.readers import Accepted, ReadOptions, read_documents
from queries.endpoint.publishing import publish, withdraw
from queries.endpoint.reading import connect
from queries.endpoint.settings import Endpoint
from queries.predict.options import Options
from queries.predict.predictor import Predictor
from tests.queries.endpoint import virtuoso

BUFFERS = 85_000
"""Virtuoso's advice for a machine with 1 GB to spare."""


def timed(predictor, documents):
    predictor.one(documents[0])
    answers, milliseconds = [], []
    for document in documents:
        start = time.perf_counter()
        answers.append(predictor.one(document))
        milliseconds.append(1000 * (time.perf_counter() - start))
    return answers, f"{statistics.median(milliseconds):.1f} / {statistics.quantiles(milliseconds, n=20)[-1]:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("documents", type=Path)
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    local, remote = (GraphFolder(arguments.graph).open() for _ in range(2))
    records = read_documents(arguments.documents, ReadOptions(labelled=False), local.scheme)
    documents = list(islice((record.document for record in records if isinstance(record, Accepted)), arguments.count))

    with tempfile.TemporaryDirectory() as folder, virtuoso.running(Path(folder), buffers=BUFFERS) as server:
        endpoint = Endpoint(f"{server.url}/sparql", virtuoso.USER, virtuoso.PASSWORD)
        start = time.perf_counter()
        triples = publish(local, endpoint).triples
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"publish: {triples:,} triples in {seconds:.1f} s, {triples / seconds:,.0f} a second, in {peak} MB")

        connect(remote, endpoint)
        print(f"\n{'ms, median / p95':18}{'local store':>16}{'Virtuoso':>16}   equal answers")
        for ranker, explain in (("full", False), ("full", True), ("graph", False), ("paper", False), ("paper", True)):
            options = Options(ranker=ranker, explain=explain)
            (ours, our_time), (theirs, their_time) = (timed(Predictor(g, options), documents) for g in (local, remote))
            equal = sum(one == other for one, other in zip(ours, theirs, strict=True))
            print(f"{ranker + ', explained' * explain:18}{our_time:>16}{their_time:>16}   {equal} of {len(documents)}")

        start = time.perf_counter()
        withdraw(local, endpoint)
        print(f"\nwithdraw: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
