"""The process that runs strangers' queries, one at a time. Its parent may kill it at any moment.

It reads jobs as JSON on standard input. For each it writes pieces of the result, and then how the job ended.
"""

import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import orjson
from pyoxigraph import DefaultGraph, NamedNode, QueryResultsFormat, QueryTriples, RdfFormat, Store

from kg.iris import Iris
from queries.refusals import Refused, brief, refuse_federation
from server.settings import MEGABYTE, Settings
from server.sparql import sandbox

PIECE, END = b"p", b"e"
"""The first byte of a message."""

Run = Callable[[dict[str, Any], Any], dict[str, Any]]
"""Writes a job's result to a file, and says how the job ended."""

_PIECE_BYTES = 1 << 16
_GRACE_SECONDS = 1
_MOST_GROWTH = 0.25
"""The share of a query's memory that the process may keep afterwards. Past it, the process is replaced."""


class _TooLarge(Exception):
    pass


class _Output:
    """The file that a result is written to."""

    def __init__(self, parent: Connection, most_bytes: int) -> None:
        self._parent, self._room, self._pending = parent, most_bytes, bytearray()

    def write(self, data: bytes) -> int:
        self._room -= len(data)
        if self._room < 0:
            raise _TooLarge
        self._pending += data
        if len(self._pending) >= _PIECE_BYTES:
            self.flush()
        return len(data)

    def flush(self) -> None:
        if self._pending:
            self._parent.send_bytes(PIECE + self._pending)
            self._pending.clear()


def main(store_path: str, base_iri: str, settings: Settings) -> None:
    sandbox.confine()
    work(partial(_run, Store.read_only(store_path), Iris(base_iri)), settings)


def work(run: Run, settings: Settings) -> None:
    jobs, parent = Connection(0, writable=False), Connection(1, readable=False)
    allowance = settings.query_memory_mb * MEGABYTE
    worn_at = sandbox.memory_in_use() + int(allowance * _MOST_GROWTH)
    sandbox.limit_memory(allowance)
    while True:
        job = orjson.loads(jobs.recv_bytes())
        # The alarm ends this process even where its parent has died and cannot.
        signal.setitimer(signal.ITIMER_REAL, settings.query_seconds + _GRACE_SECONDS)
        ending = _attempt(run, job, _Output(parent, settings.result_mb * MEGABYTE))
        signal.setitimer(signal.ITIMER_REAL, 0)
        # Freed memory is seldom given back, and would count against the next query.
        parent.send_bytes(END + orjson.dumps(ending | {"worn": sandbox.memory_in_use() > worn_at}))


def _attempt(run: Run, job: dict[str, Any], output: _Output) -> dict[str, Any]:
    try:
        return run(job, output)
    except Refused as error:
        return {"outcome": "refused", "cause": str(error)}
    except _TooLarge:
        return {"outcome": "too large"}
    except MemoryError:
        os.abort()
    except (SyntaxError, ValueError, RuntimeError, OSError) as error:
        outcome = "malformed" if isinstance(error, SyntaxError) else "failed"
        return {"outcome": outcome, "cause": brief(error)}


def _run(store: Store, iris: Iris, job: dict[str, Any], output: Any) -> dict[str, Any]:
    options: dict[str, Any] = {"base_iri": iris.base, "prefixes": iris.prefixes}
    refuse_federation(job["query"], **options)
    if job["default_graphs"] or job["named_graphs"]:
        defaults = dict.fromkeys(job["default_graphs"])
        options["default_graph"] = [DefaultGraph() if iri == iris.dataset else NamedNode(iri) for iri in defaults]
        options["named_graphs"] = [NamedNode(iri) for iri in dict.fromkeys(job["named_graphs"])]
    return deliver(store.query(job["query"], **options), job, output)


def deliver(result: Any, job: dict[str, Any], output: Any) -> dict[str, Any]:
    if isinstance(result, QueryTriples):
        media_type, name = job["formats"]["triples"]
        result.serialize(output, getattr(RdfFormat, name))
    else:
        media_type, name = job["formats"]["results"]
        result.serialize(output, getattr(QueryResultsFormat, name))
    output.flush()
    return {"outcome": "done", "media_type": media_type}


def start(main: Callable[[str, str, Settings], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        main(sys.argv[1], sys.argv[2], Settings(**orjson.loads(sys.argv[3])))
    except (EOFError, BrokenPipeError):
        os._exit(0)


if __name__ == "__main__":
    start(main)
