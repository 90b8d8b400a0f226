"""`mathkg serve`: the graph over HTTP."""

from collections.abc import Callable
from typing import Any

import click

from mathkg.commands.shared import Command, graph_argument
from server.settings import Settings


def _limit(name: str, help: str, kind: click.ParamType | None = None) -> Callable[[Command], Command]:
    default = getattr(Settings, name.replace("-", "_"))
    return click.option(f"--{name}", type=kind or click.IntRange(1), default=default, show_default=True, help=help)


@click.command("serve")
@graph_argument
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--workers", type=click.IntRange(1), help="Web worker processes. [default: one a core, at most 8]")
@_limit("query-seconds", "The time that a SPARQL query may take.", click.FloatRange(0, 86400, min_open=True))
@_limit("query-memory-mb", "The memory that a SPARQL query may take.")
@_limit("result-mb", "The size of a SPARQL result.")
@_limit("query-workers", "SPARQL queries that run at once, for each web worker.", click.IntRange(1, 8))
@_limit("body-mb", "The size of a request's body.")
@_limit("batch-size", "The documents in one request.")
@click.option(
    "--trusted-proxy",
    "trusted_proxies",
    metavar="ADDRESS",
    multiple=True,
    default=Settings.trusted_proxies,
    help="An address or network whose X-Forwarded headers are believed. Repeat for more. [default: loopback]",
)
def command(graph: str, host: str, port: int, workers: int | None, **limits: Any) -> None:
    """Serve the graph: SPARQL, linked data and the REST APIs. New loads are picked up without a restart."""
    from kg.folder import GraphFolder
    from mathkg.console import note
    from server import production
    from server.addresses import base_notice, networks
    from server.sparql.sandbox import can_deny_sockets

    folder, settings = GraphFolder(graph), Settings(**limits)
    networks(settings.trusted_proxies)
    with folder.open() as generation:
        base = generation.iris.base
    listener = production.listen(host, port)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    note(f"Serving {graph} at {address} (Ctrl+C stops it)")
    if notice := base_notice(address, base):
        note(f"Unless a proxy stands in front: {notice}")
    if not can_deny_sockets():
        note("This system has no libseccomp: SERVICE is refused, but query processes keep the right to open sockets")
    production.run(folder, settings, listener, workers or production.default_workers())
