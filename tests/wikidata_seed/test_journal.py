import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import GraphError
from kg.review.journal import Journal
from tests.support import ROOT

WRITER = """
import sys, pathlib
from kg.review.journal import Journal
for n in range(25):
    Journal(pathlib.Path(sys.argv[1])).append({"writer": sys.argv[2], "n": n, "text": "x" * 70_000})
"""


def test_processes_write_at_once_into_a_private_file(tmp_path):
    path = tmp_path / "review" / "log.jsonl"
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, name], cwd=ROOT) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    entries = Journal(path).read()
    assert all([entry["n"] for entry in entries if entry["writer"] == name] == list(range(25)) for name in "abc")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


@given(st.text(), st.integers(1, 60))
def test_a_torn_last_line_costs_only_itself(text, lost):
    with tempfile.TemporaryDirectory() as folder:
        journal = Journal(Path(folder) / "log.jsonl")
        first, seal = journal.append({"text": text}), Path(folder) / "log.seal"
        before_the_crash = seal.read_bytes()
        second = journal.append({"text": text})
        seal.write_bytes(before_the_crash)
        journal.path.write_bytes(journal.path.read_bytes()[:-lost])
        whole = [first, second] if lost == 1 else [first]
        assert journal.read() == whole
        third = journal.append({})
        assert journal.read() == [*whole, third]


@given(st.data())
def test_no_cut_or_changed_byte_passes_and_no_write_hides_it(data):
    with tempfile.TemporaryDirectory() as folder:
        journal = Journal(Path(folder) / "log.jsonl")
        journal.extend([{"n": 1}, {"n": 2}])
        whole = journal.path.read_bytes()
        at = data.draw(st.integers(0, len(whole) - 1) | st.just(whole.index(b"\n") + 1))
        journal.path.write_bytes(damaged := whole[:at] + data.draw(st.sampled_from([b"", b"~" + whole[at + 1 :]])))
        for use in (journal.read, lambda: journal.append({})):
            with pytest.raises(GraphError, match=r"log\.jsonl is .*; restore it .* or delete log\.seal"):
                use()
        assert journal.path.read_bytes() == damaged


def test_damage_in_the_middle_is_named(tmp_path):
    (tmp_path / "log.jsonl").write_text('{}\n{"a": \n{}\n')
    with pytest.raises(GraphError, match="line 2"):
        Journal(tmp_path / "log.jsonl").read()
