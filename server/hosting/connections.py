"""A web worker's connections. Waitress reads a request whole before a thread gets it, so slow clients hold none."""

import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import FrameType
from typing import Any

from gunicorn.workers.base import Worker
from waitress import utilities, wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer
from waitress.task import WSGITask

from server.hosting.scratch import NoRoomError, room_needed
from server.http.problems import problem
from server.review.uploads import MOST_MEGABYTES
from server.settings import MEGABYTE, Settings
from server.sparql.protocol import CLIENT_SOCKET

THREADS = 96
"""Most only wait: the kinds of slow request each have a share that leaves room for the rest."""
MOST_CONNECTIONS = 1000
LONGEST_HEAD = 1 << 16
"""The address and the headers. The paper's routes and many SPARQL clients send whole texts by GET."""
SECONDS_OF_SILENCE = 75
"""Longer than proxies keep an idle connection, so that they never reuse a closing one."""

_ROOM_FOR_HEADERS = 1 << 15


class WebWorker(Worker):
    """gunicorn starts it, watches it and replaces it."""

    _server: Any = None

    def run(self) -> None:
        settings: Settings = self.wsgi.extensions["settings"]
        logging.getLogger("waitress").addFilter(_without_requests)
        connections: dict[int, Any] = {}
        listener = self.sockets[0].sock
        self._server = server = _Server(
            self.wsgi,
            connections,
            _sock=listener,
            sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
            bind_socket=False,
            dispatcher=ThreadPoolExecutor(THREADS),
            backlog=self.cfg.backlog,
            connection_limit=MOST_CONNECTIONS,
            channel_timeout=SECONDS_OF_SILENCE,
            cleanup_interval=1,
            max_request_header_size=LONGEST_HEAD + _ROOM_FOR_HEADERS,
            # The application holds each route to its own limit.
            max_request_body_size=(max(settings.body_mb, MOST_MEGABYTES) + 1) * MEGABYTE,
            recv_bytes=1 << 16,
            # A reply never goes through the temporary folder: a long one waits for its client.
            outbuf_high_watermark=MEGABYTE,
            outbuf_overflow=1 << 62,
            clear_untrusted_proxy_headers=False,  # `server.http.addresses` reads those headers.
            log_socket_errors=False,
            ident="mathkg",
        )

        def turn() -> None:
            self.notify()
            wasyncore.loop(timeout=1, use_poll=True, map=connections, count=1)

        try:
            while self.alive and self.ppid == os.getppid():
                turn()
            server.accepting = False
            deadline = time.monotonic() + self.cfg.graceful_timeout
            while time.monotonic() < deadline and any(map(_is_being_answered, server.active_channels.values())):
                turn()
        finally:
            for connection in list(server.active_channels.values()):
                connection.handle_close()  # Or a thread that waits for its client would keep the process alive.

    def handle_exit(self, number: int, frame: FrameType | None) -> None:
        super().handle_exit(number, frame)
        if self._server:
            self._server.pull_trigger()


def _is_being_answered(connection: HTTPChannel) -> bool:
    return bool(connection.requests or connection.total_outbufs_len)


class _Refusal(utilities.Error):
    """A request that never reaches the application gets an error in the same form as all others."""

    def __init__(self, code: int, detail: str) -> None:
        self._reply = problem(code, detail)

    def to_response(self, ident: str | None = None) -> Any:
        headers = [("Content-Type", self._reply.content_type), ("Access-Control-Allow-Origin", "*")]
        return self._reply.status, headers, self._reply.data


class _Request(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        try:
            with room_needed():
                consumed = super().received(data)
        except NoRoomError as error:
            logging.getLogger(__name__).error("%s", error)
            with suppress(OSError):
                self.close()
            self.error, self.completed = _Refusal(507, str(error)), True
            return len(data)
        if isinstance(self.error, utilities.RequestHeaderFieldsTooLarge) or (
            self.headers_finished and not self.error and len(getattr(self, "first_line", "")) > LONGEST_HEAD
        ):
            self.error = _Refusal(414, f"the address or the headers are too long; the limit is {LONGEST_HEAD} bytes")
            self.completed = True
        elif isinstance(self.error, utilities.RequestEntityTooLarge):
            limits = f"--body-mb, and {MOST_MEGABYTES} MB for an upload to review"
            self.error = _Refusal(413, f"the request is too large; the limits are {limits}")
        elif self.error:
            self.error = _Refusal(self.error.code, self.error.body)
        if self.error:
            self.expect_continue = False
        return consumed


class _Task(WSGITask):
    def get_environment(self) -> Any:
        environ = super().get_environment()
        environ[CLIENT_SOCKET] = self.channel.socket
        return environ


class _Connection(HTTPChannel):
    parser_class = _Request
    task_class = _Task

    def handle_write(self) -> None:
        with self.outbuf_lock:  # Left alone, the loop spins while a thread is sending.
            super().handle_write()


class _Server(TcpWSGIServer):
    channel_class = _Connection

    def add_task(self, task: HTTPChannel) -> None:
        """Waitress's own pool uses all its threads in turn, each with cold caches."""
        self.task_dispatcher.submit(task.service)


def _without_requests(record: logging.LogRecord) -> bool:
    """Waitress quotes the path of a request that fails, and a path may hold unpublished text."""
    if str(record.msg).startswith("Exception while serving"):
        record.msg = "a reply broke off"
    return True
