"""The words of a piece of TeX, with its formulae left as they are written."""

import re
from functools import cache
from typing import Any

from kg.text.tex import FORMULA_IN_SOURCE
from loaders.formats.faults import FieldError

MAX_TEX_CHARS = 100_000
_FORMULA = re.compile(rf"\\[\\$]|({FORMULA_IN_SOURCE})", re.DOTALL)
"""An escaped backslash or dollar sign matches too, outside the group, so that it opens no formula."""
_PLACE = re.compile("\ue000([0-9]+)\ue001")


def tex_to_text(tex: str) -> str:
    """Comments must be gone from `tex`: a percent sign in it is read as text."""
    if len(tex) > MAX_TEX_CHARS:
        raise FieldError(f"a field in TeX is longer than the limit of {MAX_TEX_CHARS:,} characters")
    formulae: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        formulae.append(match[1])
        return f"\ue000{len(formulae) - 1}\ue001"

    text = _FORMULA.sub(set_aside, tex.replace("\ue000", ""))
    if re.search(r"\\|--|``|''", text):
        try:
            text = _converter().latex_to_text(re.sub(r"(?<!\\)([%&$])", r"\\\1", text))
        except (RecursionError, LookupError, TypeError, ValueError, AttributeError):
            raise FieldError("a field's TeX is nested too deeply or lacks a command's argument") from None
    else:
        text = re.sub("[{}]", "", text).replace("~", " ")
    text = re.sub(r"\s+(?=[.,;](?:\s|$))", "", " ".join(text.split()))  # A citation leaves a gap before its full stop.
    return " ".join(_PLACE.sub(lambda match: formulae[int(match[1])], text).split())


@cache
def _converter() -> Any:
    from pylatexenc import latex2text

    context = latex2text.get_default_latex_context_db()
    silent = [latex2text.MacroTextSpec(name, "") for name in ("cite", "citep", "citet", "ref", "eqref", "footnote")]
    context.add_context_category("not-text", macros=silent, prepend=True)
    return latex2text.LatexNodes2Text(context, math_mode="verbatim")
