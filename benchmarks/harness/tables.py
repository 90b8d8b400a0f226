"""Markdown tables of means with bootstrap intervals."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

RESAMPLES = 1000
INTERVALS = f"Brackets hold 95% intervals from {RESAMPLES:,} bootstrap samples of the documents."


def estimate(values: Sequence[object], form: str = ".3f", statistic: Callable[[np.ndarray], float] = np.mean) -> str:
    """A statistic of one value, or one row, for each document; with its interval."""
    if not len(values):
        return "–"
    array, draw = np.array(values, float), np.random.default_rng(0)
    resampled = [statistic(array[draw.integers(len(array), size=len(array))]) for _ in range(RESAMPLES)]
    low, high = np.percentile(resampled, [2.5, 97.5])
    return f"{statistic(array):{form}} [{low:{form}}, {high:{form}}]"


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], *notes: str) -> None:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (headers, ["---"] * len(headers), *rows)]
    print(f"## {title}", "\n".join(lines), *notes, sep="\n\n", end="\n\n", flush=True)
