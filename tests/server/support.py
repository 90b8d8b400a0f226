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
