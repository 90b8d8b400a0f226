"""Time mathkg on the arXiv corpus, with Annif beside it in the same run, and print a Markdown table."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from accuracy_tables import print_table

from kg.documents import Document
from kg.folder import GraphFolder
from loaders.readers import Accepted, read_documents
from queries.options import Options
from queries.prediction import Predictor

SHARED = Path(__file__).resolve().parents[2] / "shared"
TRAIN, DEV = (SHARED / f"data/arxiv/{name}.jsonl.gz" for name in ("train", "dev"))
SCHEMES = ("--scheme", SHARED / "data/msc/MSC_2020.csv", "--previous-scheme", SHARED / "data/msc/msc2010.tsv")
WARM_UP, TIMED, REPEATS = 100, 300, 5
SINGLE = {
    "`graph`, SPARQL": Options(ranker="graph"),
    "`full`, SPARQL": Options(),
    "`full`, SPARQL, explained": Options(explain=True),
    "`full`, matrix": Options(engine="matrix"),
}


def run(*arguments: object) -> tuple[float, float]:
    """A whole command's seconds, and the peak gigabytes of its largest process."""
    command, start = [sys.executable, "-m", "mathkg", *map(str, arguments)], time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def median_seconds(*arguments: object) -> float:
    return statistics.median(run(*arguments)[0] for _ in range(REPEATS))


def warm(graph: Path) -> None:
    """Bring the files into the page cache, as Annif's model is in memory."""
    for path in graph.rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                while file.read(1 << 24):
                    pass


def latencies(graph: Path, options: Options, documents: Sequence[Document]) -> tuple[float, float]:
    """The median and the 95th percentile in milliseconds."""
    warm(graph)
    with GraphFolder(graph).open() as generation:
        times = []
        for document in documents:
            start = time.perf_counter()
            Predictor(generation, options).one(document)
            times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[WARM_UP:]), statistics.quantiles(times[WARM_UP:], n=20)[-1]


def annif_figures(environment: Path, work: Path) -> dict[str, float]:
    """Training is timed only if `work` holds no model yet."""
    command = [environment / "bin/python", SHARED / "tools/annif_peer.py", work, "bonsai", TRAIN, DEV]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return {name: value for line in lines if line.startswith("{") for name, value in json.loads(line).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "graph", type=Path, help="where the arXiv graph is; it is loaded, and timed, if it is not there"
    )
    parser.add_argument("--annif", nargs=2, type=Path, metavar=("ENVIRONMENT", "WORK"), help="as for annif_peer.py")
    arguments = parser.parse_args()
    graph = arguments.graph
    loading = None if graph.exists() else run("load", graph, TRAIN, *SCHEMES)
    peer = annif_figures(*arguments.annif) if arguments.annif else {}

    def beside(name: str, unit: str, ours: float, *, more_is_better: bool = False) -> tuple[str, str]:
        if name not in peer:
            return "", ""
        return f"{peer[name]:,g} {unit}", f"{ours / peer[name] if more_is_better else peer[name] / ours:.1f}"

    documents = [record.document for record in read_documents(DEV) if isinstance(record, Accepted)]
    warm(graph)
    rate = len(documents) / median_seconds("predict", graph, "--input", DEV, "--format", "jsonl")
    rows = [
        ("batch, whole command", f"{rate:,.0f} a second", *beside("docs_per_s", "a second", rate, more_is_better=True))
    ]
    if loading:
        rows.insert(0, ("load", f"{loading[0]:.0f} s, {loading[1]:.1f} GB", *beside("train_s", "s", loading[0])))
    fresh = iter(documents)
    for name, options in SINGLE.items():
        median, slow = latencies(graph, options, list(islice(fresh, WARM_UP + TIMED)))
        rows.append((f"one abstract, {name}", f"{median:.1f} ms, p95 {slow:.1f}", *beside("p50_ms", "ms", median)))
    first = documents[0]
    commands = {
        "predict": ["predict", graph, "--title", first.title, "--abstract", first.abstract],
        "--help": ["--help"],
    }
    rows += [
        (f"`mathkg {name}`, new process", f"{median_seconds(*words):.2f} s", "", "") for name, words in commands.items()
    ]
    print_table("Speed on arXiv", ["job", "mathkg", "Annif Bonsai", "times faster"], rows)


if __name__ == "__main__":
    main()
