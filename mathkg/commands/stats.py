"""`mathkg stats`: a graph's size and statistics."""

import click

from mathkg.commands.shared import format_option, graph_argument


@click.command("stats")
@graph_argument
@format_option("table", "json")
def command(graph: str, output_format: str) -> None:
    """Show a graph's size, and the mean length and entropy (in bits) of its two indexes."""
    import orjson

    from mathkg.graph import Graph
    from mathkg.output.console import print_table

    figures = Graph(graph).stats()
    if output_format == "json":
        click.echo(orjson.dumps(figures))
    else:
        rows = (
            (name.replace("_", " "), value if isinstance(value, str) else f"{value:,}")
            for name, value in figures.items()
        )
        print_table(("figure", "value"), rows)
