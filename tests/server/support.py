"""A real `mathkg serve` on a free loopback port."""

import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

from tests.support import COMMAND

BASE = "http://localhost:8000/"
PUBLISHED_BASE = "https://graph.example/maths/"
MARKUP = "<script>alert(1)</script>"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f }"


@dataclass
class Server:
    url: str
    """With no closing slash."""
    process: subprocess.Popen
    log_file: Path

    @property
    def log(self):
        return self.log_file.read_text()


@contextmanager
def serving(graph, *options, workers=1, **popen_options):
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        arguments = ["serve", graph, "--port", 0, "--workers", workers, *options]
        process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=log, stderr=log, **popen_options)
        try:
            server = Server("", process, Path(log.name))
            wait_until(lambda: process.poll() is not None or "Serving" in server.log)
            assert process.poll() is None, server.log
            server.url = re.search(r" at (http://\S+)/ ", server.log)[1]
            requests.get(f"{server.url}/healthz", timeout=120).raise_for_status()
            yield server
        finally:
            process.terminate()
            process.wait(60)


def wait_until(condition, seconds=120):
    """The condition's first true value. The time is only there so that a failure ends."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def ask(url, query, accept="application/sparql-results+json", **parameters):
    return requests.post(f"{url}/sparql", data={"query": query, **parameters}, headers={"Accept": accept})


def rows(url, query):
    reply = ask(url, query)
    assert reply.status_code == 200, reply.text
    return [{name: cell["value"] for name, cell in row.items()} for row in reply.json()["results"]["bindings"]]


def problem(reply, status):
    """The detail of an error reply."""
    assert (reply.status_code, reply.headers["Content-Type"]) == (status, "application/problem+json"), reply.text
    assert reply.json()["status"] == status
    return reply.json()["detail"]


def query_workers(server):
    """The ids of the server's own query processes: its children's children."""

    def children(pid):
        return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in _read(file).split()]

    helpers = [pid for worker in children(server.process.pid) for pid in children(worker)]
    return [pid for pid in helpers if "server.sparql.worker" in _read(Path(f"/proc/{pid}/cmdline"))]


def _read(file):
    try:
        return file.read_text()
    except OSError:
        return ""
