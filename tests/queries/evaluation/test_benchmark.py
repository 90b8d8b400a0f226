import gzip
import json
import re
import subprocess
import sys
from itertools import islice

import pytest

from tests.support import ROOT, mathkg


def test_the_accuracy_benchmark_runs_and_keeps_its_peers(shared_data, zbmath_graph, tmp_path):
    pytest.importorskip("sklearn")
    (data := tmp_path / "shared/data/zbmath").mkdir(parents=True)
    (tmp_path / "shared/tools").symlink_to(shared_data.parent / "tools")
    for name in ("keywords-train.csv.gz", "keywords-dev.csv.gz"):
        with gzip.open(shared_data / "zbmath" / name) as lines:
            (data / name).write_bytes(gzip.compress(b"".join(islice(lines, 101))))
    (tmp_path / "work/graphs").mkdir(parents=True)
    (tmp_path / "work/graphs/zbmath").symlink_to(zbmath_graph)

    def benchmark(*steps):
        command = sys.executable, ROOT / "benchmarks/accuracy.py", tmp_path / "work", "--shared", tmp_path / "shared"
        options = "--sets", "zbmath", "--peers", "svm", "--sample", "5", "--steps", *steps
        return subprocess.run([*command, *options], capture_output=True, text=True, check=True).stdout

    first = benchmark("ranking", "trust", "faithfulness")
    mean, low, high = map(float, re.search(r"\| `full` \| (\S+) \[(\S+), (\S+)\]", first).groups())
    options = "--all-codes", "--keep-seen", "--format", "json"
    expected = json.loads(mathkg("evaluate", zbmath_graph, data / "keywords-dev.csv.gz", *options).stdout)["ndcg@10"]
    assert low < mean == pytest.approx(expected, abs=6e-4)
    assert mean < high
    assert "| zbMATH keywords | 5 |" in first.partition("## Faithfulness")[2]

    (data / "keywords-train.csv.gz").unlink()
    assert first.startswith(benchmark("ranking"))
