"""A table of results, as rows, as a data frame and as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from kg.support.spreadsheets import as_text

if TYPE_CHECKING:
    from pandas import DataFrame

DIGITS = 6

Row = dict[str, Any]


class ReportTable:
    """A value that is undefined, such as the precision of a class that was never assigned, is None."""

    def __init__(self, columns: str, rows: Iterable[Sequence[Any]]) -> None:
        self.columns = columns.split()
        self.rows: list[Row] = [dict(zip(self.columns, row, strict=True)) for row in rows]

    def where(self, **wanted: object) -> list[Row]:
        return [row for row in self.rows if all(row[name] == value for name, value in wanted.items())]

    def frame(self) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(self.rows, columns=self.columns)

    def as_csv(self) -> str:
        text = io.StringIO()
        cells = ([round(v, DIGITS) if isinstance(v, float) else as_text(v) for v in row.values()] for row in self.rows)
        csv.writer(text).writerows([self.columns, *cells])
        return text.getvalue()
