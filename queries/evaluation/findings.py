"""What an evaluation found: a summary, tables and remarks."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kg.errors import InputError, NotFoundError
from queries.evaluation import calibration_tables, class_tables, ranking_tables
from queries.evaluation.metrics import MEASURES
from queries.evaluation.ranking_tables import ALL, HUMAN, REVIEWED
from queries.evaluation.results import Results
from queries.evaluation.table import DIGITS, ReportTable
from queries.evaluation.views import EVERYTHING

if TYPE_CHECKING:
    from pandas import DataFrame

PLAIN_TABLES = {"ranking": ranking_tables.ranking, "documents": ranking_tables.documents}
TABLES = PLAIN_TABLES | {
    "levels": class_tables.levels,
    "classes": class_tables.classes,
    "training_examples": class_tables.training_examples,
    "confusion": class_tables.confusion,
    "similar_documents": class_tables.similar_documents,
    "calibration": calibration_tables.calibration,
    "automation": calibration_tables.automation,
    "formulae": ranking_tables.formulae,
}
_SHORT_NAMES = dict(zip(MEASURES, ("ndcg", "p", "r", "f1"), strict=True))


class Findings:
    """Finished figures, which need the graph no longer. `result["classes"]` is a table as a pandas frame."""

    def __init__(
        self,
        results: Results,
        source: str,
        *,
        details: bool,
        left_out: Mapping[str, int],
        kept_seen: int,
        faults: list[str],
    ) -> None:
        self.source, self.details = source, details
        self.faults = faults
        """The first faults in the source, each with its line."""
        self.scheme_title, self.levels = results.scheme.title, results.levels if details else ()
        self.tables: dict[str, ReportTable] = {
            name: make(results) for name, make in (TABLES if details else PLAIN_TABLES).items()
        }
        true, concepts = Counter(code for outcome in results.outcomes for code in outcome.true), results.scheme.concepts
        self.summary: dict[str, Any] = {
            "ranker": results.options.ranker,
            "all_codes": results.options.all_codes,
            "graph_documents": results.generation.manifest.sizes["documents"],
            "documents": len(results.outcomes),
            "left_out": dict(left_out),
            "kept_in_graph": kept_seen,
            "without_suggestion": sum(not outcome.suggested.codes for outcome in results.outcomes),
            "true_classes": true.total(),
            "true_classes_without_examples": sum(n for code, n in true.items() if not results.training_documents(code)),
            "true_classes_not_current": sum(n for code, n in true.items() if not concepts[code].current),
            **self._figures(ALL, EVERYTHING),
        }
        """What `evaluate --format json` prints."""
        if reviewed := self.tables["ranking"].where(evidence=HUMAN):
            self.summary["second_opinion"] = {
                "documents": reviewed[0]["documents"],
                "mathkg": self._figures(REVIEWED, EVERYTHING),
                "human": self._figures(REVIEWED, HUMAN),
            }

    def __repr__(self) -> str:
        figures = f"{self.summary['documents']:,} documents, nDCG@10 {self.summary['ndcg@10']:.3f}"
        return f"<Evaluation of {figures}; tables: {', '.join(self.tables)}>"

    def __getitem__(self, name: str) -> "DataFrame":
        if name not in TABLES:
            raise NotFoundError(f"there is no table {name!r}; the tables are {', '.join(TABLES)}")
        if name not in self.tables:
            raise InputError(f"the table {name} needs an evaluation with details=True")
        return self.tables[name].frame()

    @property
    def scores(self) -> "DataFrame":
        """nDCG, precision, recall and F1, indexed by the cutoff `k`."""
        ranking = self["ranking"]
        return ranking[(ranking["subset"] == ALL) & (ranking["evidence"] == EVERYTHING)].set_index("k")[list(MEASURES)]

    @property
    def remarks(self) -> list[str]:
        """What a reader must know to judge the figures."""
        summary = self.summary
        remarks = [f"Left out {_documents(count)}: {reason}." for reason, count in summary["left_out"].items()]
        if count := summary["kept_in_graph"]:
            remarks.append(f"Kept {_documents(count)} that the graph holds, which makes the figures too good.")
        if count := summary["without_suggestion"]:
            remarks.append(f"No suggestion for {_documents(count)}, scored as 0.")
        if (count := summary["true_classes_not_current"]) and not summary["all_codes"]:
            remarks.append(
                f"Not in the current scheme, so never suggested: {count:,} of {summary['true_classes']:,} true "
                "classes. --all-codes admits those that the graph's documents use."
            )
        return remarks

    def _figures(self, subset: str, evidence: str) -> dict[str, float]:
        rows = self.tables["ranking"].where(subset=subset, evidence=evidence)
        return {f"{short}@{row['k']}": round(row[name], DIGITS) for name, short in _SHORT_NAMES.items() for row in rows}


def _documents(count: int) -> str:
    return f"{count:,} document{'s' * (count != 1)}"
