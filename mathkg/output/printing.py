"""Predictions on standard output, in the format that was asked for."""

import sys

from mathkg.output.answer_table import print_answer
from mathkg.output.answers import as_csv, as_jsonl, columns
from queries.predict.answers import Answer
from queries.predict.options import Options

Rendered = bytes | list[Answer]
"""Finished text, or answers for the table."""


class Printer:
    """Worker processes may `render`; only the command's own process may `print`."""

    def __init__(self, options: Options, output_format: str) -> None:
        self._options, self._format = options, output_format
        self._header = (",".join(columns(options)) + "\n").encode() if output_format == "csv" else b""

    def render(self, answers: list[Answer]) -> Rendered:
        if self._format == "table":
            return answers
        return as_csv(answers, self._options) if self._format == "csv" else as_jsonl(answers)

    def print(self, rendered: Rendered) -> None:
        if isinstance(rendered, bytes):
            sys.stdout.buffer.writelines([self._header, rendered])
            sys.stdout.buffer.flush()
            self._header = b""
        else:
            for answer in rendered:
                print_answer(answer, self._options)
