"""Text without the characters that XML forbids. Those that space text become spaces, and the others go."""

import re
from typing import IO

_SPACING = "\v\f"
_FORBIDDEN = re.compile("[\x00-\x08\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACES = bytes.maketrans(_SPACING.encode(), b" " * len(_SPACING))
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x20)])


def xml_safe(text: str) -> str:
    return text if text.isprintable() else _FORBIDDEN.sub(lambda match: " " * (match[0] in _SPACING), text)


class XmlSafeWriter:
    """For XML in UTF-8, from a store that an earlier release wrote with control characters in its text."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.flush = file, file.flush

    def write(self, data: bytes) -> int:
        self._file.write(data.translate(_SPACES, _CONTROLS))
        return len(data)
