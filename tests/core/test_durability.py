import json
import os
import resource
import shutil
import subprocess
import sys

import pytest

from kg.folder import GraphFolder
from mathkg import Graph, GraphError
from tests.support import COMMAND, SAMPLE, mathkg

MORE = SAMPLE / "unclassified.jsonl"
KILLED_AT = """
import os, signal, sys, mathkg
def progress(stage, done, total):
    if stage.startswith(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
mathkg.Graph(sys.argv[1]).load(sys.argv[2], progress=progress)
"""


def answer(folder):
    return Graph(folder).answer(keywords=["black hole"], explain=True)


def generations(folder):
    return sorted(path.name for path in (folder / "generations").iterdir())


@pytest.mark.parametrize("stage", ["Reading", "Finding terms", "Weighing", "Fitting", "Flushing"])
def test_a_killed_load_changes_nothing_and_the_next_cleans_up(graph_copy, stage):
    before = answer(graph_copy)
    assert subprocess.run([sys.executable, "-c", KILLED_AT, graph_copy, MORE, stage]).returncode == -9
    assert answer(graph_copy) == before
    assert len(generations(graph_copy)) == 2
    assert Graph(graph_copy).load(MORE).added == 24
    assert len(generations(graph_copy)) == 1


def test_a_killed_first_load_can_be_run_again(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED_AT, tmp_path / "g", MORE, "Fitting"]).returncode == -9
    assert "no documents yet" in mathkg("stats", tmp_path / "g", check=False).stderr
    assert Graph(tmp_path / "g").load(MORE).added == 24


@pytest.mark.parametrize("largest_file", [50_000, 1_000_000, 8_000_000])
def test_a_write_that_fails_for_lack_of_room_changes_nothing(graph_copy, largest_file):
    before = answer(graph_copy)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    result = mathkg("load", graph_copy, MORE, check=False, preexec_fn=limit)
    assert result.returncode == 1
    assert "could not be written and is unchanged" in result.stderr
    assert answer(graph_copy) == before
    assert len(generations(graph_copy)) == 1


def test_a_second_writer_is_refused(graph_copy, tmp_path):
    os.mkfifo(pipe := tmp_path / "slow.jsonl")
    with subprocess.Popen([*COMMAND, "load", graph_copy, pipe], stdout=subprocess.DEVNULL) as first:
        with pipe.open("w") as feed:
            second = mathkg("load", graph_copy, MORE, check=False)
            feed.write(MORE.read_text())
        assert first.wait() == 0
    assert second.returncode == 1
    assert "another process is writing" in second.stderr


def test_workers_do_not_outlive_a_killed_parent(tmp_path):
    script = """
import os, sys, time
from kg.parallel import ordered_map
list(ordered_map(lambda _: (os.write(1, b"working\\n"), time.sleep(600)), range(4)))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"working\n"
        parent.kill()
        parent.communicate(timeout=120)  # Returns only when the last worker has let go of the pipe.
    assert parent.returncode == -9


def test_an_old_generation_stays_while_a_reader_uses_it(graph_copy):
    with GraphFolder(graph_copy).open() as old:
        mathkg("load", graph_copy, MORE)
        assert len(generations(graph_copy)) == 2
        assert len(old.store) == old.manifest.sizes["triples"]
    mathkg("load", graph_copy, MORE)
    assert generations(graph_copy) == ["000002"]


def test_a_damaged_graph_is_rebuilt_from_its_inputs(graph_copy):
    before = answer(graph_copy)
    for part in ("store", "cache"):
        shutil.rmtree(graph_copy / "generations/000001" / part)
    assert "mathkg rebuild" in mathkg("predict", graph_copy, "--title", "knots", check=False).stderr
    mathkg("rebuild", graph_copy)
    assert answer(graph_copy) == before


def test_a_lost_pointer_does_not_cost_the_documents(graph_copy):
    (graph_copy / "CURRENT").unlink()
    with pytest.raises(GraphError, match="CURRENT is missing"):
        Graph(graph_copy).load(MORE)
    assert generations(graph_copy) == ["000001"]


def test_a_newer_format_is_refused(graph_copy):
    (graph_copy / "mathkg.json").write_text(json.dumps({"format": 99}))
    for arguments in (["stats"], ["load", MORE]):
        assert "has format 99" in mathkg(arguments[0], graph_copy, *arguments[1:], check=False).stderr


def test_a_copied_folder_works_and_holds_no_pickle(sample_graph, graph_copy):
    assert answer(graph_copy) == answer(sample_graph)
    endings = {path.suffix for path in (graph_copy / "generations/000001/cache").rglob("*") if path.is_file()}
    assert endings == {".npy", ".json", ".sqlite"}
