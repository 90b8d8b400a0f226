"""`mathkg predict`: suggest classes for one document or a file of them."""

from pathlib import Path
from typing import Any

import click

from mathkg.commands.shared import (
    FILE,
    declared_options,
    endpoint_options,
    format_option,
    graph_argument,
    open_graph,
    read_options,
    reading_options,
)
from queries.predict.options import CONTENT_FIELDS, OPTIONS


@click.command("predict")
@graph_argument
@declared_options(CONTENT_FIELDS)
@click.option(
    "--input", "file", type=FILE, help="A file of documents, or - for standard input. Its labels are ignored."
)
@declared_options(OPTIONS)
@format_option("table", "jsonl", "csv")
@reading_options
@endpoint_options
def command(
    graph: str,
    file: Path | None,
    output_format: str,
    encoding: str | None,
    columns: tuple[str, ...],
    input_format: str | None,
    **options: Any,
) -> None:
    """Suggest classes for a document, and say why."""
    from mathkg.startup import hasten

    hasten()
    from loaders.readers.typed import typed_options
    from mathkg.output.printing import Printer

    fields = {field.name: options.pop(field.name) for field in CONTENT_FIELDS}
    if any(fields.values()) == (file is not None):
        raise click.UsageError("give either --input, or any of --title, --abstract, --keyword, --reference and --year")
    if endpoint := options.pop("endpoint"):
        options["engine"] = options["engine"] or "sparql"
    with open_graph(graph, endpoint) as generation:
        printer = Printer(generation, typed_options(generation.scheme, **options), output_format)
        if file is None:
            printer.print_one(fields)
        else:
            from loaders.readers import read_documents

            reading = read_options(encoding, columns, input_format, labelled=False)
            printer.print_all(read_documents(file, reading, generation.scheme), str(file))
