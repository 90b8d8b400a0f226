"""What `Graph.evaluate` returns."""

import os
from pathlib import Path

from kg.errors import InputError
from queries.evaluation.findings import Findings


class Evaluation(Findings):
    """Findings that can be written as a report."""

    report: Path | None = None
    """The report that was written last."""

    def write_report(self, folder: str | os.PathLike[str]) -> Path:
        """Write the HTML report and each table as CSV. Returns the report's path."""
        from queries.evaluation.report import write_report

        if not self.details:
            raise InputError("a report needs an evaluation with details=True")
        self.report = write_report(self, Path(folder).expanduser())
        return self.report
