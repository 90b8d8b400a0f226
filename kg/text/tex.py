"""The TeX in titles, abstracts and keywords: where a formula starts and ends, and what it says in plain letters."""

import re
import unicodedata
from functools import cache
from typing import Any

LONGEST_FORMULA = 400
_BODY = f"{{1,{LONGEST_FORMULA}}}"
_TWO_PRICES = rf"\$\d[^$\\^_]{_BODY}\$\d"


def _formula_pattern(inline: str, repeat: str) -> str:
    r"""`$$…$$`, the pattern `inline` for `$…$`, `\(…\)` or `\[…\]`. `repeat` is the quantifier of what they enclose."""
    return rf"\$\$[^$]{repeat}\$\$|{inline}|\\\((?:[^\\]|\\[^()]){repeat}\\\)|\\\[(?:[^\\]|\\[^\]\[]){repeat}\\\]"


FORMULA = _formula_pattern(rf"(?!{_TWO_PRICES})\$[^$]{_BODY}\$", _BODY)
"""A pattern for running text, where `$` may be money. The bound keeps a search linear despite a lone `$`."""
FORMULA_IN_SOURCE = _formula_pattern(r"\$(?:[^$\\]|\\.)++\$", "++")
r"""A pattern for TeX source, where money is written `\$` and a formula has any length."""

_ACCENT = r"""\\(?:["'`^~=.]\ ?|[uvHckr](?:\ |(?=[{\\])))(?:\{\\?[A-Za-z]\}|\\[ij]\ ?|[A-Za-z])"""
_SPECIAL = r"\\(?:ss|[oOlLi]|ae|AE|oe|OE|aa|AA)(?![A-Za-z])"
TEX_LETTER = rf"\{{(?:{_ACCENT}|{_SPECIAL})\}}|{_ACCENT}|{_SPECIAL}(?:\{{\}}|\ (?=[a-z]))?"
r"""A pattern for one letter written in TeX, such as `\"a`, `{\v C}` or `\o{}`."""

FONTS = "math[a-z]+|text[a-z]*|operatorname|boldsymbol|emph|Bbb|bb|frak|cal|scr|bold|rm|bf|it|sf|em|sl|sc|tt|mbox|hbox"
LAYOUT = "left|right|[bB]igg?[lr]?|displaystyle|ensuremath|q?quad|limits"

_TEX_LETTER = re.compile(TEX_LETTER)
_DELIMITERS = re.compile(r"\$|\\[][()]")
_MARKUP = re.compile(rf"\\(?:{FONTS}|{LAYOUT})(?![A-Za-z])\s*|\\[,;:! ]|\\var(?=[a-z]{{2}})|[{{}}^_]")
_STAR = re.compile(r"\\(?:ast|star)(?![A-Za-z])|[∗⋆]")


def without_delimiters(formula: str) -> str:
    return _DELIMITERS.sub("", formula).strip()


def with_unicode_letters(text: str) -> str:
    r"""`K\"ahler` as `Kähler`. Formulae stay as they are."""
    return _TEX_LETTER.sub(lambda match: _letter(match[0]), text) if "\\" in text else text


def without_markup(text: str) -> str:
    r"""`$\mathbb{C}^{\ast}$` as `C*`, and `\alpha` as `alpha`."""
    text = _DELIMITERS.sub("", with_unicode_letters(text))
    return _MARKUP.sub("", _STAR.sub("*", text)).replace("\\", "")


@cache
def _letter(tex: str) -> str:
    return unicodedata.normalize("NFC", _converter().latex_to_text(tex).strip())


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
