"""`mathkg check`: read a graph's files, to find damage."""

import click

from mathkg.commands.shared import graph_argument


@click.command("check")
@graph_argument
def command(graph: str) -> None:
    """Read every file of the graph, and fail if one is damaged."""
    from kg.checking import check
    from kg.storage.folder import GraphFolder
    from mathkg.output.console import printable

    if check(GraphFolder(graph)):
        print(printable(f"{graph} is whole."))
    else:
        print(printable(f"{graph} shows no damage, but has no checksums yet; `mathkg rebuild` records them."))
