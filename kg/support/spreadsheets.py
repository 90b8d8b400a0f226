"""Text that stays text when a CSV file is opened in a spreadsheet."""

import re

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_AFTER_ANOTHER_SEPARATOR = re.compile(r'(?<=[;\t])(?="*[=+@-])')


def as_text(cell: object) -> object:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front. Numbers pass as they are.

    In many countries a spreadsheet splits at semicolons, so a space keeps what follows one from being a formula.
    """
    if not isinstance(cell, str):
        return cell
    if ";" in cell or "\t" in cell:
        cell = _AFTER_ANOTHER_SEPARATOR.sub(" ", cell)
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
