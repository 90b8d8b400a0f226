"""`mathkg rebuild`: make a graph anew from its kept inputs."""

import click

from mathkg.commands.shared import graph_argument


@click.command("rebuild")
@graph_argument
def command(graph: str) -> None:
    """Make the store and the model anew from the graph's kept inputs."""
    from mathkg.graph import Graph
    from mathkg.output.console import progress_display
    from mathkg.output.summaries import print_summary

    with progress_display() as progress:
        summary = Graph(graph).rebuild(progress=progress)
    print_summary(graph, summary)
