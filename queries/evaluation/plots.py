"""The report's plots, as SVG to stand inside a page."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from queries.evaluation.ranking_tables import HUMAN
from queries.evaluation.table import Row
from queries.evaluation.views import EVERYTHING, EVIDENCE_VIEWS

Parameters = ParamSpec("Parameters")
Lines = Mapping[str, Sequence[Row]]
"""The rows of each line, by its name in the legend."""

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#333333")
_MARKERS = "os^Dv"
_GREY = "#8a9099"
_SIZE = 5.2, 3.7
_LONGEST_TICK = 28
_STYLE: dict[Any, Any] = {
    # Codes and captions are text: never mathematics to typeset, and never outlines.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e8eb",
    "legend.frameon": False,
    "lines.markersize": 4,
    "figure.constrained_layout.use": True,
}
_GROUP_ID = re.compile(r'<g id="[^"]*"')


def _svg(draw: Callable[Parameters, Axes]) -> Callable[Parameters, str]:
    @wraps(draw)
    def drawn(*arguments: Parameters.args, **named: Parameters.kwargs) -> str:
        text = io.StringIO()
        with matplotlib.rc_context(_STYLE | {"svg.hashsalt": repr(arguments)}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # The browser has them.
            figure = draw(*arguments, **named).get_figure(root=True)
            assert figure is not None
            figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        svg = text.getvalue()
        # Every plot numbers its groups alike, and a page's ids must differ.
        return _GROUP_ID.sub("<g", svg[svg.index("<svg") :])

    return drawn


@_svg
def precision_recall(lines: Lines) -> Axes:
    axes = _axes("Recall", "Precision")
    for name, rows in lines.items():
        _line(axes, rows, "recall", "precision", name, (EVERYTHING, *EVIDENCE_VIEWS, HUMAN).index(name))
    for row in next(iter(lines.values())):
        if row["k"] in (1, 3, 5, 10):
            place = row["recall"], row["precision"]
            axes.annotate(f"k = {row['k']}", place, (5, 4), textcoords="offset points", color="#555", size=8)
    return _finished(axes, shares="xy")


@_svg
def class_spread(lines: Lines) -> Axes:
    """Each line's rows are in falling order of F1."""
    axes = _axes("Share of the classes, best first", "F1")
    for number, (name, rows) in enumerate(lines.items()):
        edges = [place / len(rows) for place in range(len(rows) + 1)]
        f1s = [row["f1"] for row in rows]
        axes.stairs(f1s, edges, baseline=None, label=name, color=_COLOURS[number], linewidth=1.6)
    return _finished(axes, shares="xy")


@_svg
def training_examples(rows: Sequence[Row]) -> Axes:
    axes = _axes("Training documents of the class", "")
    for number, (column, name) in enumerate((("recall_at_10", "among the first ten"), ("f1", "F1"))):
        places = [place + 0.4 * number - 0.2 for place in range(len(rows))]
        axes.bar(places, [row[column] or 0 for row in rows], 0.38, label=name, color=_COLOURS[number])
    axes.set_xticks(range(len(rows)), [row["examples"] for row in rows])
    axes.grid(False, axis="x")
    return _finished(axes, shares="y")


@_svg
def confusion(captions: Mapping[str, str], rows: Sequence[Row]) -> Axes:
    codes = list(captions)
    side = max(4.0, 1.4 + 0.135 * len(codes))
    axes = _axes("First suggestion, where it is wrong", "True class", (side + 2.6, side))
    places = {code: place for place, code in enumerate(codes)}
    cells = [row for row in rows if row["true_code"] in places and row["suggested_code"] in places]
    shares = [row["share"] for row in cells]
    squares = axes.scatter(
        [places[row["suggested_code"]] for row in cells],
        [places[row["true_code"]] for row in cells],
        s=(0.85 * 72 * (side - 1.2) / len(codes)) ** 2,
        c=shares,
        marker="s",
        linewidths=0,
        cmap="YlOrRd",
        vmin=0,
        vmax=min(0.25, max(shares, default=1)),
    )
    axes.axline((0, 0), slope=1, color=_GREY, linewidth=0.6)
    names = [_shortened(code, 14) for code in codes]
    axes.set_xticks(range(len(codes)), names, rotation=90, size=7)
    names = [
        _shortened(code) if caption in ("", code) else f"{_shortened(caption)}  {name}"
        for name, (code, caption) in zip(names, captions.items(), strict=True)
    ]
    axes.set_yticks(range(len(codes)), names, size=7)
    axes.set(xlim=(-0.6, len(codes) - 0.4), ylim=(len(codes) - 0.4, -0.6))
    axes.tick_params(length=0)
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10])
    scale = axes.figure.colorbar(squares, shrink=0.5, extend="max", ticks=ticks, format=PercentFormatter(1))
    scale.set_label("Share of the true class's documents")
    return axes


@_svg
def similar_documents(lines: Lines) -> Axes:
    axes = _axes("k-th most similar document", "Shares a class")
    for number, (name, rows) in enumerate(lines.items()):
        _line(axes, rows, "k", "share", name, number)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    return _finished(axes, shares="y")


@_svg
def calibration(lines: Lines) -> Axes:
    axes = _axes("Confidence of the first suggestion", "Right")
    axes.plot((0, 1), (0, 1), color=_GREY, linestyle=":", linewidth=1)
    largest = max(row["documents"] for rows in lines.values() for row in rows)
    for number, (name, rows) in enumerate(lines.items()):
        confidences, right = ([row[column] for row in rows] for column in ("confidence", "right"))
        axes.plot(confidences, right, label=name, color=_COLOURS[number], linewidth=1.1)
        areas = [4 + 130 * row["documents"] / largest for row in rows]
        axes.scatter(confidences, right, areas, _COLOURS[number], linewidths=0, clip_on=False)
    return _finished(axes, shares="xy")


@_svg
def automation(lines: Lines) -> Axes:
    axes = _axes("Precision asked for", "Documents automated")
    for number, (name, rows) in enumerate(lines.items()):
        promised = rows[0]["automated"] is not None
        if promised:
            _line(axes, rows, "precision", "automated", name, number)
        best = ([row[column] for row in rows] for column in ("precision", "automated_in_hindsight"))
        axes.plot(*best, color=_COLOURS[number], linestyle=":", linewidth=1.2, label=None if promised else name)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return _finished(axes, shares="y")


def _shortened(text: str, length: int = _LONGEST_TICK) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _axes(across: str, up: str, size: tuple[float, float] = _SIZE) -> Axes:
    return Figure(size).add_subplot(xlabel=across, ylabel=up)


def _line(axes: Axes, rows: Sequence[Row], across: str, up: str, name: str, style: int) -> None:
    points = [row[across] for row in rows], [row[up] for row in rows]
    look: dict[str, Any] = {"color": _COLOURS[style], "marker": _MARKERS[style], "zorder": 2 if style else 3}
    axes.plot(*points, label=name, linewidth=1.4, clip_on=False, **look)


def _finished(axes: Axes, *, shares: str) -> Axes:
    """`shares` names the axes that run from none to all."""
    for name in shares:
        axes.set(**{f"{name}lim": (0, 1.01)})
        getattr(axes, f"{name}axis").set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0.2, columnspacing=1.2)
    return axes
