"""`mathkg check`: read a graph's files, to find damage."""

import click

from mathkg.commands.shared import graph_argument


@click.command("check")
@graph_argument
def command(graph: str) -> None:
    """Read every file of the graph, and fail if one is damaged."""
    from mathkg.graph import Graph
    from mathkg.output.console import printable

    if Graph(graph).check():
        print(printable(f"{graph} is whole."))
    else:
        print(printable(f"{graph} shows no damage, but has no checksums yet; `mathkg rebuild` records them."))
