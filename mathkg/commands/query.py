"""`mathkg query`: run SPARQL on a graph."""

import re
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mathkg.commands.shared import endpoint_options, format_option, graph_argument

if TYPE_CHECKING:
    from queries.endpoint.settings import Endpoint


@click.command("query")
@graph_argument
@click.argument("query")
@format_option("table", "json", "csv")
@endpoint_options
def command(graph: str, query: str, output_format: str, endpoint: "Endpoint | None") -> None:
    """Run a SPARQL query, with the graph's prefixes predeclared.

    QUERY is the query itself, a file that holds it, or - for standard input. CONSTRUCT and DESCRIBE print Turtle.
    """
    import csv

    from pyoxigraph import QueryBoolean, QueryResultsFormat, QueryTriples, RdfFormat

    from kg.support.spreadsheets import as_text
    from mathkg.graph import Graph
    from mathkg.output.console import print_table

    with Graph(graph, endpoint=endpoint).open() as opened:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A running query never returns to Python's handler.
        result = opened.query_results(_text_of(query))
        if isinstance(result, QueryTriples):
            result.serialize(sys.stdout.buffer, RdfFormat.TURTLE)
        elif output_format == "json":
            result.serialize(sys.stdout.buffer, QueryResultsFormat.JSON)
            sys.stdout.buffer.write(b"\n")
        elif isinstance(result, QueryBoolean):
            print("true" if result else "false")
        else:
            names = [variable.value for variable in result.variables]
            rows = ([getattr(node, "value", node) for node in solution] for solution in result)
            if output_format == "table":
                print_table(names, rows)
            else:
                writer = csv.writer(sys.stdout, lineterminator="\n")
                writer.writerow(names)
                writer.writerows([cell if _is_number(cell) else as_text(cell) for cell in row] for row in rows)


def _is_number(cell: object) -> bool:
    return bool(re.fullmatch(r"-?[0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?", str(cell)))


def _text_of(query: str) -> str:
    from kg.errors import InputError

    if "{" in query or "<" in query or query.upper().startswith("DESCRIBE "):
        return query
    try:
        return (sys.stdin.buffer.read() if query == "-" else Path(query).read_bytes()).decode("utf-8-sig")
    except FileNotFoundError:
        raise InputError(f"{query!r} is neither a SPARQL query nor a file") from None
    except UnicodeDecodeError:
        raise InputError("a query must be UTF-8", query) from None
