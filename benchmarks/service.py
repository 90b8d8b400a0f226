"""The service under load: its rate beside Annif's server, and a soak with a swap of generation and hostile queries.

    python benchmarks/service.py GRAPH DEV_FILE [--annif ENVIRONMENT WORK_FOLDER] [--add FILE] [--seconds 60]

It needs Linux. It serves a copy of GRAPH made of hard links, so GRAPH is not changed. Both servers listen on loopback,
have as many worker processes, and get the same documents. It prints one JSON line for each figure, and exits with 1
if a request failed, a hostile query was not stopped, or memory grew.
"""

import argparse
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from kg.documents import Document
from kg.folder import GraphFolder
from loaders.readers import Accepted, ReadOptions, read_documents
from server.production import default_workers

MATHKG = [sys.executable, "-m", "mathkg"]
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
HOSTILE = {
    "endless": "SELECT (COUNT(*) AS ?n) { ?a ?b ?c FILTER EXISTS { ?d ?e ?f FILTER (MD5(STR(?f)) = STR(?a)) } }",
    "nested": "ASK " + "{" * 20_000 + "}" * 20_000,
    "memory": "SELECT * { ?a ?b ?c . ?d ?e ?f } ORDER BY ?a",
    "large": "SELECT * { " + " UNION ".join(["{ ?s ?p ?o }"] * 30) + " }",
}
WARM_UP_SECONDS = 5
SECONDS_AFTER_SWAP = 15
STEADY_GROWTH = 1.15


class Request(NamedTuple):
    path: str
    media_type: str
    body: bytes


class Outcome(NamedTuple):
    status: int
    """0 where the connection failed."""
    seconds: float


def client(port: int, requests: Sequence[Request], going: Callable[[], bool], pause: float = 0) -> list[Outcome]:
    """One connection that sends a request as soon as the last is answered. Nothing is retried."""
    outcomes, pending = [], cycle(requests)
    with closing(HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
        while going():
            path, media_type, body = next(pending)
            start = time.perf_counter()
            try:
                connection.request("POST", path, body, {"Content-Type": media_type})
                reply = connection.getresponse()
                reply.read()
                status = reply.status
            except (OSError, HTTPException):
                connection.close()
                status = 0
            outcomes.append(Outcome(status, time.perf_counter() - start))
            if pause:
                time.sleep(pause)
    return outcomes


def crowd(port: int, requests: Sequence[Request], clients: int, going: Callable[[], bool]) -> dict[str, Any]:
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        found = pool.map(lambda number: client(port, requests[number::clients] or requests, going), range(clients))
        outcomes = [outcome for outcomes in found for outcome in outcomes]
    seconds, answered = time.perf_counter() - start, [taken for status, taken in outcomes if status == 200]
    cuts = statistics.quantiles(answered, n=20, method="inclusive") if len(answered) > 1 else [0.0] * 19
    return {
        "clients": clients,
        "seconds": round(seconds),
        "requests": len(outcomes),
        "failed": len(outcomes) - len(answered),
        "per_second": round(len(answered) / seconds, 1),
        "p50_ms": round(cuts[9] * 1000, 1),
        "p95_ms": round(cuts[18] * 1000, 1),
    }


def lasting(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


@contextmanager
def serving(command: Callable[[int], list[Any]], first: Request, **options: Any) -> Iterator[tuple[int, int]]:
    """The port and process id of a server that has answered."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen(list(map(str, command(port))), stdout=sys.stderr, **options)
    try:
        while not (status := client(port, [first], iter([True, False]).__next__, 0.2)[0].status):
            if process.poll() is not None:
                break
        if status != 200:
            sys.exit(f"{command(port)[0]} does not answer {first.path}: status {status}")
        yield port, process.pid
    finally:
        process.terminate()
        process.wait()


def rates(port: int, routes: dict[str, list[Request]], arguments: argparse.Namespace) -> bool:
    sound = True
    for name, requests in routes.items():
        crowd(port, requests[::-1], arguments.clients, lasting(WARM_UP_SECONDS))
        for clients in (1, arguments.clients):
            figures = crowd(port, requests, clients, lasting(arguments.rate_seconds))
            print(json.dumps({"route": name, **figures}), flush=True)
            sound &= not figures["failed"]
    return sound


def soak(port: int, pid: int, graph: Path, added: Path, requests: list[Request], arguments: argparse.Namespace) -> bool:
    """It lasts until the load has ended and its generation has been served for a while, however long that takes."""
    stop, before, memory = threading.Event(), served_generation(port), []

    def going() -> bool:
        return not stop.is_set()

    with ThreadPoolExecutor(1 + len(HOSTILE)) as pool:
        predicting = pool.submit(crowd, port, requests, arguments.clients, going)
        hostile = {
            name: pool.submit(client, port, [Request("/sparql", "application/sparql-query", query.encode())], going, 1)
            for name, query in HOSTILE.items()
        }
        load = subprocess.Popen([*MATHKG, "load", graph, added], stdout=sys.stderr)
        try:
            whole, settling = lasting(arguments.seconds), lasting(SECONDS_AFTER_SWAP)
            while whole() or settling():
                time.sleep(0.5)
                memory.append(megabytes(pid))
                if load.poll() is None:
                    settling = lasting(SECONDS_AFTER_SWAP)
        finally:
            stop.set()
            load.terminate()
    web, quarter = [sample[0] for sample in memory], len(memory) // 4
    early, late = statistics.median(web[quarter : 2 * quarter]), statistics.median(web[-min(quarter, 20) :])
    statuses = {name: Counter(outcome.status for outcome in sent.result()) for name, sent in hostile.items()}
    figures = predicting.result() | {
        "generations": [before, served_generation(port)],
        "hostile_statuses": statuses,
        "web_workers_mb": {"second_quarter": round(early), "end": round(late), "peak": round(max(web))},
        "query_workers_peak_mb": round(max(sample[1] for sample in memory)),
    }
    print(json.dumps({"route": "soak of /api/predict", **figures}), flush=True)
    stopped = all(set(counts) <= {400, 422, 503, 504} for counts in statuses.values())
    swapped = load.wait() == 0 and before != figures["generations"][1]
    return stopped and swapped and not figures["failed"] and late <= early * STEADY_GROWTH


def served_generation(port: int) -> str:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/healthz")
        return json.load(connection.getresponse())["generation"]


def megabytes(master: int) -> tuple[float, float]:
    """The resident memory of the web workers and of their helpers, without mapped files, which the system can drop."""

    def children(pid: int) -> list[int]:
        found = []
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):
                found += map(int, file.read_text().split())
        return found

    def resident(pid: int) -> float:
        with suppress(OSError, IndexError):
            return int(Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0]) / 1024
        return 0

    workers = children(master)
    return sum(map(resident, workers)), sum(resident(helper) for worker in workers for helper in children(worker))


def predict_request(document: Document, **options: Any) -> Request:
    fields = {name: getattr(document, name) for name in ("title", "abstract", "keywords", "references")}
    return Request("/api/predict", JSON, json.dumps(fields | options).encode())


def annif_routes(server: str, project: str, documents: list[Document]) -> dict[str, list[Request]]:
    texts = [" ; ".join([document.title, *document.keywords, document.abstract]) for document in documents]
    batches = [{"documents": [{"text": text} for text in texts[at : at + 32]]} for at in range(0, len(texts) - 31, 32)]
    path = f"/v1/projects/{project}/suggest"
    return {
        f"{server} suggest": [Request(path, FORM, urlencode({"text": text}).encode()) for text in texts],
        f"{server} suggest-batch of 32": [Request(f"{path}-batch", JSON, json.dumps(one).encode()) for one in batches],
    }


def measure_annif(documents: list[Document], arguments: argparse.Namespace) -> bool:
    """Under gunicorn with uvicorn's workers, as Annif is run in production."""
    environment, work = (path.absolute() for path in arguments.annif)
    routes = annif_routes("annif", arguments.annif_project, documents)
    command = [environment / "bin/gunicorn", "annif:create_app()", "--worker-class", "uvicorn.workers.UvicornWorker"]
    command += ["--workers", arguments.workers, "--timeout", 600, "--keep-alive", 75, "--log-level", "warning"]
    options = {"cwd": work, "env": os.environ | {"NLTK_DATA": str(work / "nltk")}}
    with serving(lambda port: [*command, "--bind", f"127.0.0.1:{port}"], routes["annif suggest"][0], **options) as (
        port,
        _,
    ):
        # Each worker loads the model at its first request.
        for _ in range(3):
            crowd(port, routes["annif suggest"], arguments.clients, lasting(1))
        return rates(port, routes, arguments)


def measure_mathkg(documents: list[Document], scratch: Path, arguments: argparse.Namespace) -> bool:
    graph = shutil.copytree(arguments.graph, scratch / "graph", copy_function=link_or_copy)
    routes = {
        "mathkg /api/predict": [predict_request(document) for document in documents],
        "mathkg /api/predict, engine matrix": [predict_request(document, engine="matrix") for document in documents],
        **annif_routes("mathkg", "mathkg", documents),
    }
    requests, command = routes["mathkg /api/predict"], [*MATHKG, "serve", graph, "--workers", arguments.workers]
    with serving(lambda port: [*command, "--port", port], requests[0]) as (port, pid):
        sound = not arguments.rate_seconds or rates(port, routes, arguments)
        if arguments.seconds:
            sound &= soak(port, pid, graph, arguments.add or one_more_document(graph, scratch), requests, arguments)
    return sound


def link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def one_more_document(graph: Path, scratch: Path) -> Path:
    with GraphFolder(graph).open() as generation:
        record = {"id": "added-during-the-soak", "title": "One more", "classes": next(iter(generation.corpus)).classes}
    (scratch / "added.jsonl").write_text(json.dumps(record))
    return scratch / "added.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graph", type=Path)
    parser.add_argument("dev", type=Path, help="the documents to send")
    parser.add_argument("--annif", type=Path, nargs=2, metavar=("ENVIRONMENT", "WORK_FOLDER"))
    parser.add_argument("--annif-project", default="bonsai")
    parser.add_argument("--add", type=Path, help="the file that the soak's load adds; by default one invented document")
    parser.add_argument("--seconds", type=float, default=60, help="the soak's least duration; 0 skips it")
    parser.add_argument("--rate-seconds", type=float, default=15, help="the duration of each rate; 0 skips them")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--workers", type=int, default=default_workers())
    arguments = parser.parse_args()
    records = read_documents(arguments.dev, ReadOptions(labelled=False), None)
    documents = [record.document for record in records if isinstance(record, Accepted)]
    with tempfile.TemporaryDirectory() as scratch:
        sound = measure_mathkg(documents, Path(scratch), arguments)
    if arguments.annif and arguments.rate_seconds:
        sound &= measure_annif(documents, arguments)
    sys.exit(not sound)


if __name__ == "__main__":
    main()
