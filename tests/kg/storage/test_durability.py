import json
import os
import shutil
import subprocess
import sys

import pytest
import requests

from kg.storage.folder import GraphFolder
from mathkg import Graph, GraphError
from tests.kg.storage.harming import files
from tests.server.support import serving, wait_until
from tests.support import COMMAND, SAMPLE, mathkg, sample_records

MORE = SAMPLE / "unclassified.jsonl"


def answer(folder):
    return Graph(folder).answer(keywords=["black hole"], explain=True)


def generations(folder):
    return sorted(path.name for path in (folder / "generations").iterdir())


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
from kg.support.parallel import ordered_map
list(ordered_map(lambda _: (os.write(1, b"working\\n"), time.sleep(600)), range(4)))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"working\n"
        parent.kill()
        parent.communicate(timeout=120)  # Returns only when the last worker has let go of the pipe.
    assert parent.returncode == -9


def test_an_old_generation_stays_while_a_reader_uses_it(graph_copy):
    with GraphFolder(graph_copy).open() as old:
        with GraphFolder(graph_copy).open():
            mathkg("load", graph_copy, MORE)
        assert len(generations(graph_copy)) == 2
        assert len(old.store) == old.manifest.sizes["triples"]
    assert generations(graph_copy) == ["000002"]


def test_removed_text_leaves_the_disk_while_a_server_runs(graph_copy):
    removed = sample_records()[0]
    with serving(graph_copy) as server:
        assert requests.get(f"{server.url}/sparql", {"query": "ASK { ?s ?p ?o }"}).ok
        Graph(graph_copy).remove(removed["id"])
        wait_until(lambda: generations(graph_copy) == ["000002"])
    assert not any(removed["title"].encode() in path.read_bytes() for path in files(graph_copy))


def test_a_reader_that_lets_go_spares_the_generation_that_is_being_written(graph_copy):
    Graph(graph_copy).load(MORE, progress=lambda *_: GraphFolder(graph_copy).open().close())
    assert Graph(graph_copy).check()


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


def test_a_live_graph_notices_that_its_folder_was_made_anew(graph_copy):
    graph = Graph(graph_copy)
    assert graph.stats()["documents"] > 24
    shutil.rmtree(graph_copy)
    mathkg("load", graph_copy, MORE)
    assert graph.stats()["documents"] == 24


def test_an_export_sweeps_what_killed_ones_left_and_spares_the_living(sample_graph, tmp_path):
    script = """
import pathlib, sys
from kg.support.files import replacing
with replacing(pathlib.Path(sys.argv[1]), private=True) as temporary:
    print(oct(temporary.stat().st_mode), flush=True)
    temporary.write_text(sys.stdin.read())
"""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "umask": 0}
    with (
        subprocess.Popen([sys.executable, "-c", script, tmp_path / "killed"], **options) as killed,
        subprocess.Popen([sys.executable, "-c", script, tmp_path / "living"], **options) as living,
    ):
        assert killed.stdout.readline() == living.stdout.readline() == b"0o100600\n"
        killed.kill()
        killed.wait()
        assert len(list(tmp_path.iterdir())) == 2
        Graph(sample_graph).export(tmp_path / "g.nt")
        living.communicate(b"whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["g.nt", "living"]
    assert (tmp_path / "living").read_text() == "whole"
