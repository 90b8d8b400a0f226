"""Load synthetic corpora of zbMATH's shape, add a day's documents to each, and print time, memory and disk."""

import argparse
import shutil
import statistics
import threading
import time
from itertools import islice
from pathlib import Path

from harness.measuring import MATHKG, run
from harness.tables import print_table
from synthetic import write_corpus

from kg.documents import Document
from kg.storage.folder import GraphFolder
from loaders.intake.room import size_of
from loaders.readers import Accepted, read_documents
from queries.predict.options import Options
from queries.predict.predictor import Predictor

DAY = 1000
WARM_UP, TIMED = 3000, 300
ENGINES = {"SPARQL": Options(), "SPARQL, explained": Options(explain=True), "matrix": Options(engine="matrix")}


def timed_load(graph: Path, *arguments: object) -> tuple[float, float, float]:
    """Seconds, gigabytes of memory, and the most gigabytes that the disk lost meanwhile."""
    done, free = threading.Event(), [shutil.disk_usage(graph.parent).free]

    def watch() -> None:
        while not done.wait(1):
            free.append(shutil.disk_usage(graph.parent).free)

    threading.Thread(target=watch, daemon=True).start()
    seconds, memory = run(*MATHKG, "load", graph, *arguments)
    done.set()
    return seconds, memory, (free[0] - min(free)) / 1e9


def abstracts(file: Path) -> list[Document]:
    found = (record.document for record in read_documents(file) if isinstance(record, Accepted))
    return list(islice((document for document in found if document.abstract), WARM_UP + TIMED * len(ENGINES)))


def latencies(graph: Path, documents: list[Document]) -> list[str]:
    """As in a server that has run for a minute. A large store exceeds the page cache, so it is not read in first."""
    cells, fresh = [], iter(documents)
    with GraphFolder(graph).open() as generation:
        for document in islice(fresh, WARM_UP):
            Predictor(generation).one(document)
        for options in ENGINES.values():
            times = []
            for document in islice(fresh, TIMED):
                start = time.perf_counter()
                Predictor(generation, options).one(document)
                times.append(1000 * (time.perf_counter() - start))
            cells.append(f"{statistics.median(times):.1f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.1f}")
    return cells


def measure(work: Path, scheme: Path, size: int) -> dict[str, str]:
    graph, corpus = work / f"synthetic-{size}", work / f"synthetic-{size}.csv"
    shutil.rmtree(graph, ignore_errors=True)
    if not corpus.exists():
        write_corpus(corpus, scheme, size)
    seconds, memory, room = timed_load(graph, corpus, "--scheme", scheme)
    with GraphFolder(graph).open() as generation:
        sizes = generation.manifest.sizes
    figures = {"input": f"{corpus.stat().st_size / 1e9:.2f} GB"}
    figures |= {name: f"{sizes[name]:,}" for name in ("keywords", "cooccurrences", "triples")}
    figures |= {"load": f"{seconds:,.0f} s", "memory": f"{memory:.1f} GB"}
    figures |= {"disk": f"{size_of(graph) / 1e9:.1f} GB", "disk during the load": f"{room:.1f} GB"}
    print(size, figures, flush=True)
    write_corpus(later := work / "later.csv", scheme, 2 * WARM_UP, start=size + DAY)
    figures |= zip(ENGINES, latencies(graph, abstracts(later)), strict=True)
    write_corpus(later, scheme, DAY, start=size)
    seconds, memory, _ = timed_load(graph, later)
    return figures | {f"adding {DAY:,} documents": f"{seconds:.0f} s, {memory:.1f} GB"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the graphs, and for the corpora, which are used again")
    parser.add_argument("scheme", type=Path, help="MSC_2020.csv")
    parser.add_argument("--sizes", type=int, nargs="*", default=[44_000, 440_000, 4_400_000])
    parser.add_argument("--beside", nargs=2, type=Path, metavar=("GRAPH", "FILE"), help="a real graph and abstracts")
    arguments = parser.parse_args()
    arguments.work.mkdir(exist_ok=True)
    columns = {f"synthetic, {size:,}": measure(arguments.work, arguments.scheme, size) for size in arguments.sizes}
    if arguments.beside:
        graph, file = arguments.beside
        columns[graph.name] = dict(zip(ENGINES, latencies(graph, abstracts(file)), strict=True))
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = [(name, *(figures.get(name, "") for figures in columns.values())) for name in names]
    print_table("Scale", ["", *columns], rows)


if __name__ == "__main__":
    main()
