"""`mathkg export`: write a graph as RDF."""

from pathlib import Path

import click

from mathkg.commands.shared import graph_argument


@click.command("export")
@graph_argument
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(graph: str, file: Path) -> None:
    """Write the whole graph as RDF. FILE ends in .ttl, .nt, .rdf or .jsonld, with or without .gz."""
    from kg.folder import GraphFolder
    from mathkg.console import note, progress_display
    from queries.export import export

    with GraphFolder(graph).open() as generation, progress_display() as progress:
        progress("Exporting", 0, None)
        export(generation, file)
    note(f"Wrote {generation.manifest.sizes['triples']:,} triples to {file}")
