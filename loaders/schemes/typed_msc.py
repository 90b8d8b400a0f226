"""Lists of MSC codes as authors type them."""

import re
import unicodedata

from loaders.formats.faults import excerpt

_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\\.?"
SPREADSHEET_NUMBER = r"\d(?:[.,]\d+)?E\+\d+|\d[.,]\d+E\d\d"
SPREADSHEET_DATE = (
    r"(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d\d(?:\d\d)?|\d\d?[.-]\d\d?[.-]\d{4})(?:[ T]\d\d?:\d\d(?::\d\d)?)?"
    rf"|\d\d?(?:[-/ ]|\.[ ]?){_MONTH}(?:[- ]\d{{2,4}})?|{_MONTH}[- ]\d\d"
)
_DIGITS = r"(?:\d[\dO]|O\d)"
_WORD = r"(?u:[^\W_])"
_END = rf"(?!{_WORD})"
_TOKEN = re.compile(
    rf"""
      (?P<number>{SPREADSHEET_NUMBER}|\d{{5,}}(?:\.0)?){_END}
    | (?P<date>{SPREADSHEET_DATE}){_END}
    | (?P<top>{_DIGITS})(?:
          \ ?-?\ ?(?:xx|\*\*)
        | \ ?-\ ?(?P<kind>0\d|1[01]|99)(?!\ ?[A-Z]\ ?\d\d)
        | [ -]?(?P<letter>[A-Z])(?:[ .-]?(?P<leaf>{_DIGITS})(?![A-Z]\d)|[ -]?(?:xx|\*\*?))
        | (?P<section>[A-Z])(?!\.\w)
      ){_END}
    | (?P<marker>primary|primaries|primaire|prim|main|secondary|secondaries|secondaire|sec){_END}(?P<colon>\ ?:)?
    | (?P<noise>\\[a-z]+|(?:msc|ams|mcs)?-?(?:1991|20[0-3]0)|and|or|msc|ams){_END}
    | (?P<bracket>[(\[])
    | (?P<other>{_WORD}+(?:[.+-]+(?!\d\d[A-Z][\dx]{{2}}|primary|secondary){_WORD}+)*)
    """,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_BARE_TOP = re.compile(r"(?<![^ ,;(])[0-9]{2}(?![^ ,;)])")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("~{}$\t\n", " "))
_PRIMARY, _SECONDARY, _BRACKET = "primary", "secondary", "("


class FreeText(str):
    """A problem about words among codes, as against a mistyped code."""


def damage(token: str, kind: str) -> str:
    example = "46E35 into a number" if kind == "number" else "05-01 into a date"
    return f"{excerpt(token)} is not a code: a spreadsheet turned a code such as {example}; store the column as text"


def read_msc(typed: str, *, captions: bool = True) -> tuple[list[str], str | None, list[str]]:
    """The codes in order with repeats, the one marked as primary, and what could not be read.

    With `captions`, words beside the codes are taken for their captions, and are no problem.
    """
    text = unicodedata.normalize("NFKC", typed).translate(_DASHES).replace("--", "-")
    tokens = list(_TOKEN.finditer(text))
    # Among words, as in "12 pages", two digits are not a top-level class.
    bare_tops = all(_BARE_TOP.match(text, token.start()) for token in tokens if token["other"])
    sequence, codes, problems, announced = [], [], [], False
    words = []
    for token in tokens:
        if token["top"] or (token["other"] and bare_tops):
            codes.append(_code(token))
            sequence.append(codes[-1])
        elif token["marker"]:
            sequence.append(_SECONDARY if token[0][0] in "sS" else _PRIMARY)
            announced = announced or bool(token["colon"])
        elif token["bracket"]:
            sequence.append(_BRACKET)
        elif token["number"] or token["date"]:
            problems.append(damage(token[0], "number" if token["number"] else "date"))
            sequence.append("")
        elif token["other"] and re.search(r"\d|\w\.\w\w", token[0]):
            problems.append(f"{excerpt(token[0])} is not an MSC code")
            sequence.append("")
        elif token["other"]:
            words.append(token[0])
    if words and not captions:
        problems.insert(0, FreeText(f"{excerpt(' '.join(words))} is not an MSC code"))
    if not codes and not problems and any(map(str.isalnum, text)):
        problems.append(f"{excerpt(typed)} is not an MSC code")
    return codes, _primary(sequence, announced, text) or None, problems


def _code(token: re.Match[str]) -> str:
    top = (token["top"] or token[0]).upper().replace("O", "0")
    if token["kind"]:
        return f"{top}-{token['kind']}"
    if letter := token["letter"] or token["section"]:
        return top + letter.upper() + (token["leaf"].upper().replace("O", "0") if token["leaf"] else "xx")
    return f"{top}-XX"


def _primary(sequence: list[str], announced: bool, text: str) -> str:
    """The first code of the group marked as primary. In `sequence`, an unreadable code is the empty string."""
    items = [item for item in sequence if item != _BRACKET]
    markers = (_PRIMARY, _SECONDARY)
    if _PRIMARY in items:
        position = items.index(_PRIMARY)
        before_its_codes = items[0] in markers or (announced and items[-1] not in markers)
        if before_its_codes:
            group = items[position + 1 :]
        else:
            start = max((index + 1 for index in range(position) if items[index] == _SECONDARY), default=0)
            group = items[start:position]
        return group[0] if group and group[0] not in markers else ""
    if _SECONDARY in items:
        return items[0] if _SECONDARY not in (items[0], items[-1]) else ""
    # Mathematical Reviews writes the secondary codes in brackets.
    bracketed = len(sequence) > 2 and sequence[1] == _BRACKET and sequence.count(_BRACKET) == 1
    return sequence[0] if bracketed and re.search(r"[(\[]\s*\d[^)\]]*[)\]]\W*$", text) else ""
