"""Our server and Annif's on loopback, and clients that time them."""

import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from harness.measuring import MATHKG
from kg.documents import Document

JSON, FORM = "application/json", "application/x-www-form-urlencoded"
_LOADING_ROUNDS = 3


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


def mathkg_server(graph: Path, workers: int, first: Request) -> AbstractContextManager[tuple[int, int]]:
    return serving(lambda port: [*MATHKG, "serve", graph, "--workers", workers, "--port", port], first)


@contextmanager
def annif_server(environment: Path, work: Path, workers: int, requests: list[Request]) -> Iterator[int]:
    """Its port. Under gunicorn with uvicorn's workers, as Annif is run in production."""
    command = [environment.absolute() / "bin/gunicorn", "annif:create_app()", "--workers", workers, "--timeout", 600]
    command += ["--worker-class", "uvicorn.workers.UvicornWorker", "--keep-alive", 75, "--log-level", "warning"]
    options = {"cwd": work, "env": os.environ | {"NLTK_DATA": str(work.absolute() / "nltk")}}
    with serving(lambda port: [*command, "--bind", f"127.0.0.1:{port}"], requests[0], **options) as (port, _):
        # Each worker loads the model at its first request.
        for _ in range(_LOADING_ROUNDS):
            crowd(port, requests, 8 * workers, lasting(1))
        yield port


def rates(port: int, routes: dict[str, list[Request]], clients: int, seconds: float) -> Iterator[dict[str, Any]]:
    """Each route's figures for one client and for `clients`, after a warm-up of half as long."""
    for name, requests in routes.items():
        crowd(port, requests[::-1], clients, lasting(seconds / 2))
        for count in (1, clients):
            yield {"route": name, **crowd(port, requests, count, lasting(seconds))}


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
