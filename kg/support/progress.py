"""How long jobs tell their caller what they are doing."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the units done, and their total where it is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The progress of a job that nobody watches."""
