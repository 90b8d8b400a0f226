"""The command's standard streams, which may be closed, full, or a terminal."""

import codecs
import io
import os
import sys
from contextlib import suppress
from typing import Any

from mathkg.output.terminal import escaped


class OutputError(Exception):
    """Standard output takes no more. It is no `OSError`, which a reader or a writer would blame on its own file."""

    def __init__(self, cause: OSError) -> None:
        super().__init__(f"cannot write to standard output: {str(cause.strerror).lower()}")
        self.reader_left = isinstance(cause, BrokenPipeError)


def prepare_streams() -> None:
    # A closed descriptor would go to the next file that is opened, which would then get what was meant for the stream.
    for descriptor, mode in enumerate((os.O_RDONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)))
    sys.stdout = _as_text(_Terminal() if os.isatty(1) else _Results(), sys.stdout)
    sys.stderr = _as_text(_Notes(2, "w", closefd=False), sys.stderr)


def _as_text(raw: io.FileIO, before: Any) -> io.TextIOWrapper:
    by_line = raw.isatty() or raw.fileno() == 2 or getattr(before, "write_through", False)
    encoding = getattr(before, "encoding", "utf-8")
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, "replace", line_buffering=by_line)


class _Results(io.FileIO):
    def __init__(self) -> None:
        super().__init__(1, "w", closefd=False)
        self._failed = False

    def write(self, data: Any) -> int:
        if self._failed:  # It is said once, and not again as the interpreter ends.
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self._failed = True
            raise OutputError(error) from None


class _Terminal(_Results):
    """Whatever the format, and whichever library writes it."""

    def __init__(self) -> None:
        super().__init__()
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")

    def write(self, data: Any) -> int:
        pending = escaped(self._decoder.decode(bytes(data))).encode()
        while pending:
            pending = pending[super().write(pending) :]
        return len(data)


class _Notes(io.FileIO):
    """The work goes on where nobody reads its notes."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)
