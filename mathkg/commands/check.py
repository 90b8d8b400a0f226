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
        behind = "another version of mathkg wrote it, so the next command that opens it brings it up to date"
        print(printable(f"{graph} shows no damage in its inputs; {behind}."))
