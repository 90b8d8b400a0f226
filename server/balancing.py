"""Sharing connections evenly between the web workers."""

import mmap
import socket
import time
from typing import Any

from gunicorn.workers.gthread import ThreadWorker

_HEAD_START_SECONDS = 0.003


class BalancedWorker(ThreadWorker):
    """Left alone, the first worker to wake takes a whole burst of connections, and keeps them while others idle."""

    slot: int
    connections: memoryview
    """Each worker's count, in memory that they share."""

    def notify(self) -> None:
        self.connections[self.slot] = self.nr_conns
        super().notify()

    def accept(self, listener: socket.socket) -> None:
        if self.nr_conns > min(self.connections) + 1:
            time.sleep(_HEAD_START_SECONDS)
        super().accept(listener)


def balancing_options(workers: int) -> dict[str, Any]:
    connections = memoryview(mmap.mmap(-1, 4 * workers)).cast("i")

    def give_slot(arbiter: Any, worker: BalancedWorker) -> None:
        free = set(range(workers)) - {other.slot for other in arbiter.WORKERS.values()}
        worker.slot, worker.connections = min(free, default=0), connections

    return {"workers": workers, "worker_class": BalancedWorker, "pre_fork": give_slot}
