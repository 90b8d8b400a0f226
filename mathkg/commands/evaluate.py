"""`mathkg evaluate`: score a graph's suggestions against documents whose classes are known."""

from pathlib import Path
from typing import Any

import click

from mathkg.commands.shared import FILE, declared_options, format_option, graph_argument, read_options, reading_options
from queries.predict.options import OPTIONS

_MEASURES = {"nDCG": "ndcg", "precision": "p", "recall": "r", "F1": "f1"}


@click.command("evaluate")
@graph_argument
@click.argument("file", type=FILE)
@click.option("--second-opinion", type=FILE, help="A table of document ids and the classes that another person gave.")
@click.option(
    "--report",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write an HTML report with plots, and its tables as CSV.",
)
@click.option("--keep-seen", is_flag=True, help="Also score documents that the graph holds, which flatters it.")
@declared_options(option for option in OPTIONS if option.name in ("ranker", "all_codes"))
@format_option("table", "json")
@reading_options
def command(
    graph: str,
    file: Path,
    output_format: str,
    encoding: str | None,
    columns: tuple[str, ...],
    input_format: str | None,
    **options: Any,
) -> None:
    """Score suggestions against the classes in FILE: nDCG, precision, recall and F1 at 1 to 10.

    Documents that the graph holds, by id, DOI or a long title, are left out and counted.
    """
    from mathkg.startup import hasten

    hasten()
    import orjson

    from kg.storage.folder import GraphFolder
    from mathkg.evaluation import evaluate
    from mathkg.output.console import note, progress_display

    reading = read_options(encoding, columns, input_format)
    with GraphFolder(graph).open() as generation, progress_display() as progress:
        result = evaluate(generation, file, reading=reading, progress=progress, **options)
    for text in (*result.faults, *result.remarks):
        note(text)
    if output_format == "json":
        click.echo(orjson.dumps(result.summary))
    else:
        _print_scores(result.summary)
    if options["report"]:
        from queries.evaluation.report import REPORT

        note(f"Wrote {options['report'] / REPORT}, and its tables as CSV.")


def _print_scores(summary: dict[str, Any]) -> None:
    from mathkg.output.console import print_table
    from queries.evaluation.metrics import CUTOFFS

    def table(title: str, sides: dict[str, dict[str, float]]) -> None:
        headers = ["k", *(f"{side}{name}" for side in sides for name in _MEASURES)]
        keys = [(figures, key) for figures in sides.values() for key in _MEASURES.values()]
        rows = ([k, *(f"{figures[f'{key}@{k}']:.3f}" for figures, key in keys)] for k in CUTOFFS)
        print_table(headers, rows, right=headers, title=title)

    table(f"Documents: {summary['documents']:,}. Ranker: {summary['ranker']}.", {"": summary})
    if second := summary.get("second_opinion"):
        click.echo()
        sides = {"mathkg\n": second["mathkg"], "human\n": second["human"]}
        table(f"Documents with a second opinion: {second['documents']:,}.", sides)
