"""Counting a load's partitions on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from kg.errors import MathKGError
from kg.support.parallel import Mapper, ordered_map, submitted

_PATIENCE = 30
"""Seconds to wait for the scheduler, or for a worker to join it."""


@contextmanager
def mapper_for(scheduler: str | None) -> Iterator[Mapper]:
    """With no scheduler's address, this machine's cores do the work."""
    if not scheduler:
        yield ordered_map
        return
    try:
        from distributed import Client
    except ImportError:
        raise MathKGError("--scheduler needs Dask: install mathkg with its extra `cluster`") from None
    try:
        client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MathKGError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        yield partial(_map, client, scheduler)


def _map(client: Any, scheduler: str, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """The scheduler keeps each item until its result is fetched, and gives a lost worker's items to another."""
    # Bound into the function, an item is not searched for Dask's own kinds of tuples.
    tasks = (partial(_on_worker, version("mathkg"), function, item) for item in items)
    submit = partial(client.submit, pure=False)
    try:
        client.wait_for_workers(1, _PATIENCE)
        for future in submitted(submit, tasks, 2 * sum(client.nthreads().values())):
            yield _result(client, future)
    except Exception as error:  # A worker may raise anything, and so may a scheduler that is lost.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise MathKGError(f"the Dask cluster at {scheduler} failed, so nothing was loaded: {cause}") from error


def _result(client: Any, future: Any) -> Any:
    while True:
        try:
            return future.result(_PATIENCE)
        except TimeoutError:
            if future.status == "error":
                raise
            client.wait_for_workers(1, _PATIENCE)


def _on_worker(wanted: str, function: Callable[[Any], Any], item: Any) -> Any:
    if (found := version("mathkg")) != wanted:
        raise MathKGError(f"a worker has mathkg {found}, which may find other terms than {wanted}")
    return function(item)
