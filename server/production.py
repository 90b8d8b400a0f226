"""Running the application under gunicorn: a process for each core, since prediction is bound by the processor."""

import gc
import logging
import os
import shutil
import socket
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Flask
from gunicorn import util
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.errors import HaltServer
from gunicorn.http import message

from kg.errors import GraphError, InputError, MathKGError
from kg.folder import GraphFolder
from server.app import create_app
from server.balancing import balancing_options
from server.problems import problem
from server.settings import Settings

THREADS = 96
"""For each web worker. Most only wait: the kinds of slow request each have a share that leaves room for the rest."""
LONGEST_REQUEST_LINE = 1 << 16
"""The paper's routes and many SPARQL clients send whole texts by GET."""
MOST_DEFAULT_WORKERS = 8
SECONDS_OF_SILENCE = 60
"""A client that neither sends nor reads for this long, in the middle of a request, is dropped."""

_FAILURE = "failure"


def listen(host: str, port: int) -> socket.socket:
    """Connections wait here until the workers have started."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {str(error.strerror).partition(' (')[0]}") from None
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # Each accepted connection inherits them.
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", SECONDS_OF_SILENCE, 0))
    # Otherwise a reply's body waits for the client to acknowledge its headers, 40 ms on a connection that is kept open.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_DEFAULT_WORKERS)


def run(
    folder: GraphFolder, settings: Settings, listener: socket.socket, workers: int, on_start: Callable[[Path], None]
) -> None:
    """Serve until a signal stops it, then exit. It forks, so this process must never have opened a store.

    `on_start` gets a private folder that ends with the server.
    """
    logging.basicConfig(format="mathkg: %(message)s")
    logging.getLogger("gunicorn.error").addFilter(_without_requests)
    message.MAX_REQUEST_LINE = LONGEST_REQUEST_LINE  # Above its own ceiling, gunicorn offers only "no limit".
    util.write_error = _write_problem
    scratch, master = Path(tempfile.mkdtemp(prefix="mathkg-serve-")), os.getpid()
    options = {
        "bind": f"fd://{listener.detach()}",
        **balancing_options(workers),
        "threads": THREADS,
        "keepalive": 75,  # Longer than proxies keep an idle connection, so that they never reuse a closing one.
        "graceful_timeout": int(settings.query_seconds) + 5,
        "timeout": 120,
        "limit_request_line": LONGEST_REQUEST_LINE,
        "forwarded_allow_ips": "",  # `server.addresses` reads those headers.
        "control_socket_disable": True,
        "loglevel": "warning",
    }
    gc.freeze()  # The imported modules stay shared between the workers, and collections stay short.
    try:
        on_start(scratch)
        _Gunicorn(options, folder, settings, scratch).run()
    except (SystemExit, HaltServer):
        if os.getpid() == master and (scratch / _FAILURE).exists():
            raise GraphError((scratch / _FAILURE).read_text()) from None
        raise
    finally:
        if os.getpid() == master:  # A worker leaves through this frame too.
            shutil.rmtree(scratch, ignore_errors=True)


class _Gunicorn(BaseApplication):
    def __init__(self, options: dict[str, Any], folder: GraphFolder, settings: Settings, scratch: Path) -> None:
        self._options, self._arguments = options, (folder, settings, scratch)
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        try:
            return create_app(*self._arguments)
        except MathKGError as error:
            # The master cannot look for damage itself, since it must not open the store.
            (self._arguments[2] / _FAILURE).write_text(str(error))
            os._exit(Arbiter.APP_LOAD_ERROR)


def _write_problem(client: socket.socket, status: int, reason: str, detail: str) -> None:
    """The errors that gunicorn answers itself, such as an address that is too long, in the form of all others."""
    reply = problem(status, detail or reason)
    head = f"HTTP/1.1 {status} {reason}\r\nConnection: close\r\nAccess-Control-Allow-Origin: *\r\n{reply.headers}"
    util.write_nonblock(client, head.encode() + reply.data)


def _without_requests(record: logging.LogRecord) -> bool:
    """gunicorn quotes the address of a request that fails, and an address may hold unpublished text."""
    for opening in ("Invalid request", "Error handling request"):
        if str(record.msg).startswith(opening):
            record.msg, record.args = opening, ()
    return not (record.exc_info and record.exc_info[0] is BlockingIOError)  # A silent client is no fault of ours.
