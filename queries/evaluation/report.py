"""The report: one HTML file that needs no other, and its tables as CSV."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kg.errors import InputError
from kg.support.files import replacing
from kg.text import tex
from queries.evaluation.findings import TABLES, Findings
from queries.evaluation.metrics import Bin, calibration_error
from queries.evaluation.outcomes import ASSIGNED_CONFIDENCE
from queries.evaluation.ranking_tables import ALL, REVIEWED
from queries.evaluation.results import CLASS, MIDDLE, TOP
from queries.evaluation.table import ReportTable, Row
from queries.evaluation.views import EVERYTHING

REPORT = "report.html"
LEVEL_NAMES = {TOP: "top level", MIDDLE: "second level", CLASS: "exact class"}

_MARK = '<meta name="generator" content="mathkg evaluate">'
_SHOWN = 10
_MOST_CONFUSED = 70
_FEWEST_DOCUMENTS = (10, 5, 3, 2, 1)
"""A class is ranked if it has this many test documents: the first figure that leaves enough classes."""


def check_folder(folder: Path) -> None:
    """Refuse a folder in which the report would replace anything but an earlier report."""
    if not (standing := next(path for path in (folder, *folder.absolute().parents) if path.exists())).is_dir():
        raise InputError("is not a folder", standing)
    report = folder / REPORT
    if report.is_file() and _MARK.encode() in report.read_bytes():
        return
    for path in (report, *(folder / f"{name}.csv" for name in TABLES)):
        if path.exists():
            raise InputError("is no part of an earlier report, and would be replaced; choose another folder", path)


def write_report(result: Findings, folder: Path) -> Path:
    check_folder(folder)
    # The page comes first, since it marks the folder as a report's.
    files = {REPORT: _page(result)} | {f"{name}.csv": table.as_csv() for name, table in result.tables.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        with replacing(folder / name) as temporary:
            # A spreadsheet reads UTF-8 only after a byte order mark.
            temporary.write_text(text, "utf-8" if name == REPORT else "utf-8-sig", "replace", newline="")
    return folder / REPORT


def _page(result: Findings) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from queries.evaluation import plots

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "score": lambda value: "–" if value is None else f"{value:.3f}",
        "percent": lambda value: "–" if value is None else f"{value:.1%}",
        "number": lambda value: "–" if value is None else f"{value:,}",
        "caption": _caption,
    }
    tables = result.tables

    def by_level(name: str) -> dict[str, list[Row]]:
        return {LEVEL_NAMES[level]: rows for level in result.levels if (rows := tables[name].where(level=level))}

    extremes = {name: _ranked_classes(rows) for name, rows in by_level("classes").items()}
    calibration = by_level("calibration")
    return environment.get_template("report.html.jinja").render(
        result=result,
        summary=result.summary,
        tables=tables,
        plots=plots,
        level_names=LEVEL_NAMES,
        assigned_confidence=ASSIGNED_CONFIDENCE,
        evidence=_by_evidence(tables["ranking"], ALL),
        reviewed=_by_evidence(tables["ranking"], REVIEWED),
        extremes=extremes,
        spread={name: found["rows"] for name, found in extremes.items()},
        confused=_confused(tables["confusion"]),
        most_confused=_MOST_CONFUSED,
        similar=by_level("similar_documents"),
        calibration=calibration,
        calibration_errors={name: _calibration_error(rows) for name, rows in calibration.items()},
        automation=by_level("automation"),
        automated=tables["automation"].where(level=CLASS, precision=0.9)[0],
    )


def _by_evidence(ranking: ReportTable, subset: str) -> dict[str, list[Row]]:
    """Where the documents have one kind of evidence, everything is that kind, and is shown once."""
    lines = {row["evidence"]: ranking.where(subset=subset, evidence=row["evidence"]) for row in ranking.rows}
    figures = {name: [{**row, "evidence": None} for row in rows] for name, rows in lines.items()}
    whole = figures.pop(EVERYTHING)
    return {
        name: rows for name, rows in lines.items() if rows and (name != EVERYTHING or whole not in figures.values())
    }


def _ranked_classes(rows: Sequence[Row]) -> dict[str, Any]:
    for fewest in _FEWEST_DOCUMENTS:
        if len(ranked := [row for row in rows if row["documents"] >= fewest]) >= 2 * _SHOWN:
            break
    ranked.sort(key=lambda row: (-row["f1"], -row["documents"] if row["f1"] else row["documents"]))
    best = ranked[: min(_SHOWN, (len(ranked) + 1) // 2)]
    return {"rows": ranked, "fewest": fewest, "best": best, "worst": ranked[len(best) :][::-1][:_SHOWN]}


def _confused(confusion: ReportTable) -> dict[str, str]:
    """The captions of the top-level classes that the plot has room for: those in most mistakes."""
    mistakes = Counter[tuple[str, str]]()
    for row in confusion.rows:
        for side in ("true", "suggested"):
            mistakes[row[f"{side}_code"], _caption(row[f"{side}_label"])] += row["documents"]
    return dict(sorted(named for named, _ in mistakes.most_common(_MOST_CONFUSED)))


def _caption(label: str) -> str:
    return re.sub(tex.FORMULA, lambda found: tex.without_markup(found[0]), label)


def _calibration_error(rows: Sequence[Row]) -> float | None:
    return calibration_error([Bin(*list(row.values())[1:]) for row in rows])
