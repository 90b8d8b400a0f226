"""`mathkg fetch`: download the public data that a graph of mathematics is built from."""

import click

from mathkg.commands.shared import SECONDS_IN_A_DAY

_UPDATES = "zbmath-updates"
_NAMES = ("msc2020", "zbmath", "second-opinion", _UPDATES)


@click.command("fetch")
@click.argument("name", metavar="NAME", type=click.Choice(_NAMES, case_sensitive=False))
@click.option(
    "--out", default=".", type=click.Path(file_okay=False), help="The folder to save in; by default this one."
)
@click.option(
    "--url",
    metavar="URL",
    help="The service's address, for a mirror. Also read from MATHKG_MSC_URL, MATHKG_ZENODO_URL or MATHKG_ZBMATH_URL.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(1, SECONDS_IN_A_DAY),
    help="How long the service may stay silent: 60 by default, and 300 for zbmath-updates.",
)
@click.option("--force", is_flag=True, help="Replace a different file of the same name.")
@click.option("--after", metavar="ID", type=click.IntRange(min=0), help="zbmath-updates: start after this id.")
@click.option("--graph", metavar="GRAPH", help="zbmath-updates: start after this graph's greatest numeric id.")
@click.option("--limit", metavar="N", type=click.IntRange(min=1), help="zbmath-updates: stop after N records.")
def command(
    name: str,
    out: str,
    url: str | None,
    timeout: int | None,
    force: bool,
    after: int | None,
    graph: str | None,
    limit: int | None,
) -> None:
    """Download MSC2020, the zbMATH corpus or its new records.

    \b
    NAME is one of:
      msc2020         the official MSC2020 table, for load --scheme
      zbmath          the zbMATH Open corpus, from Zenodo
      second-opinion  Mathematical Reviews' codes, for evaluate --second-opinion
      zbmath-updates  zbMATH Open's records since the last fetch, as JSON Lines

    Prints the path of each file. If a download breaks off, the same command resumes it.
    """
    import os
    from pathlib import Path

    from loaders.fetch.datasets import fetch_dataset
    from loaders.fetch.updates import fetch_updates
    from mathkg.output.console import note, progress_display

    if name != _UPDATES and (after, graph, limit) != (None, None, None):
        raise click.UsageError(f"--after, --graph and --limit apply only to {_UPDATES}")
    if graph is not None:
        if after is not None:
            raise click.UsageError("give either --after or --graph")
        after = _greatest_id_in(graph)
    folder = Path(out).expanduser()
    with progress_display() as progress:
        if name == _UPDATES:
            updates = fetch_updates(
                folder, after=after, limit=limit, address=url, timeout=timeout, progress=progress, note=note
            )
            files = [updates.file] if updates.file else []
        else:
            files = fetch_dataset(name, folder, address=url, force=force, timeout=timeout, progress=progress, note=note)
    for file in files:
        click.echo(os.fsencode(file))


def _greatest_id_in(graph: str) -> int:
    from kg.errors import InputError
    from loaders.fetch.updates import greatest_id
    from mathkg.graph import Graph

    if (greatest := greatest_id(Graph(graph).document_ids())) is None:
        raise InputError("no document has a zbMATH id; say where to start with --after ID", graph)
    return greatest
