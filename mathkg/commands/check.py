"""`mathkg check`: read a graph's files, to find damage."""

import click

from mathkg.commands.shared import graph_argument


@click.command("check")
@graph_argument
def command(graph: str) -> None:
    """Check that the graph's files are whole."""
    from kg.folder import GraphFolder

    with GraphFolder(graph).open() as generation:
        for part in ("store", "class_numbers", "edges", "counts", "knowledge", "reranker", "trust"):
            getattr(generation, part)
    click.echo(f"{graph}: the store and the cache can be opened")
