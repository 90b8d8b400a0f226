"""Arguments and options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from loaders.readers import ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
graph_argument = click.argument("graph", type=click.Path())


def format_option(*formats: str) -> Callable[[Command], Command]:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", "output_format", type=choice, default=formats[0], show_default=True)


def reading_options(command: Command) -> Command:
    """Adds `encoding`, `columns` and `input_format`, which `read_options` takes."""
    options = (
        click.option("--encoding", metavar="NAME", help="The files' encoding, if not UTF-8."),
        click.option("--column", "columns", metavar="FIELD=HEADER", multiple=True, help="Where a table has a field."),
        click.option("--input-format", metavar="NAME", help="The files' format, if their names do not show it."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def ranking_options(command: Command) -> Command:
    """Adds `ranker` and `all_codes`."""
    rankers = click.Choice(["full", "graph", "paper"], case_sensitive=False)
    command = click.option(
        "--all-codes", is_flag=True, help="Admit every code that the documents use, retired ones too."
    )(command)
    return click.option("--ranker", type=rankers, default="full", show_default=True)(command)


def read_options(
    encoding: str | None, columns: tuple[str, ...], input_format: str | None, *, labelled: bool = True
) -> "ReadOptions":
    from loaders.readers import ReadOptions

    if bad := [column for column in columns if "=" not in column]:
        raise click.UsageError(f"--column takes FIELD=HEADER, such as title=Name; not {bad[0]!r}")
    named = {field.strip(): header for field, _, header in (column.partition("=") for column in columns)}
    return ReadOptions(encoding=encoding, columns=named, format=input_format, labelled=labelled)
