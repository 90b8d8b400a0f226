"""Text that can neither drive a terminal nor disguise what it shows."""

import re
from collections.abc import Callable

_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029"
_INVISIBLE = (
    "\xad\u200b\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e007f"
)
_DIRECTION_MARKS = "\u061c\u200e\u200f"
_JOINERS = "\u180e\u200c\u200d"
_UNDECODED = "\ud800-\udfff"
# `re` compiles and keeps these when they are first needed, which most commands never do.
_SUSPECT = f"[{_CONTROLS}{_INVISIBLE}{_DIRECTION_MARKS}{_JOINERS}{_UNDECODED}]"
_RIGHT_TO_LEFT = "[\u05d0-\u05ea\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"


def printable(text: object) -> str:
    """For people: a control becomes a space, an invisible character goes, and a file name's stray byte is `\\xe9`."""
    return _cleaned(str(text).replace("\t", " "), _for_reading)


def escaped(text: str) -> str:
    """For data: `\\u202e`, which means the same character in JSON and in Turtle."""
    return _cleaned(
        text, lambda character: f"\\u{ord(character):04x}" if character <= "\uffff" else ascii(character)[1:-1]
    )


def _for_reading(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 0xFF:02x}"
    return " " if character < "\xa0" or character.isspace() else ""


def _cleaned(text: str, replacement: Callable[[str], str]) -> str:
    if text.replace("\n", "").isprintable():
        return text
    return "\n".join(_cleaned_line(line, replacement) for line in text.split("\n"))


def _cleaned_line(line: str, replacement: Callable[[str], str]) -> str:
    # Beside right-to-left letters a direction mark can do nothing that one more letter could not.
    has_direction = bool(re.search(_RIGHT_TO_LEFT, line))

    def replaced(found: re.Match[str]) -> str:
        character, before = found[0], line[found.start() - 1 : found.start()]
        # Persian, the scripts of India and emoji need joiners; Latin, Greek and Cyrillic do not.
        joins = character in _JOINERS and before >= "\u0590" and before.isprintable()
        return character if joins or (character in _DIRECTION_MARKS and has_direction) else replacement(character)

    return re.sub(_SUSPECT, replaced, line)
