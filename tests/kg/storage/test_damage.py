"""Damage gets one line that says what restores it, and never costs more than the damaged file."""

import json
import os
import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest
import requests

from kg.checking import check
from kg.storage.folder import GraphFolder
from kg.storage.links import Link
from loaders.links import store_links
from loaders.rebuild import rebuild
from mathkg import Graph, GraphError
from tests.kg.storage.harming import HARMS, current, files, harmed
from tests.server.support import serving, wait_until
from tests.support import SAMPLE, mathkg, sample_records

RECORDS, MORE = sample_records()[::8], sample_records("unclassified")[:2]
WRITES = {
    "load": lambda folder: Graph(folder).load(MORE),
    "same load": lambda folder: Graph(folder).load(RECORDS),
    "remove": lambda folder: Graph(folder).remove(RECORDS[0]["id"]),
    "rebuild": lambda folder: rebuild(GraphFolder(folder)),
    "patch": lambda folder: Graph(folder).load(MORE, refit=False),
    "link": lambda folder: store_links(GraphFolder(folder), [Link("knot", "Q1188853", "dump")]),
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """It has every kind of file, also those that only a patch writes."""
    home = tmp_path_factory.mktemp("whole")
    graph = Graph(home / "g")
    graph.load(RECORDS[1:], scheme=SAMPLE / "classes.tsv", previous_scheme=SAMPLE / "classes.tsv")
    store_links(graph.folder, [Link("black hole", "Q589", "dump")])
    graph.load(RECORDS[:1], refit=False)
    return home / "g"


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "g")


def refusal(action, *arguments):
    with pytest.raises(GraphError, match="is damaged") as raised:
        action(*arguments)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def checked(folder):
    return check(GraphFolder(folder))


def answer(folder):
    return Graph(folder).answer(title=RECORDS[3]["title"], explain=True)


def largest(folder, pattern):
    return max(folder.rglob(pattern), key=lambda path: path.stat().st_size)


@pytest.mark.parametrize("harm", HARMS)
def test_damage_to_any_file_is_found_and_named(folder, harm):
    tried = 0
    for path in files(folder):
        size = path.stat().st_size
        if path.name == "published" or not (size or harm in ("missing", "grown")):
            continue
        name = path.relative_to(folder).as_posix()
        given = "/inputs/" in name or name.endswith("manifest.json")
        remedy = "; write " if "/" not in name else "from a backup" if given else "`mathkg rebuild`"
        with harmed(path, harm):
            line = refusal(checked, folder)
            assert name in line and remedy in line
            assert refusal(GraphFolder(folder).open) == line
            reusing = ["patch", "link"] if "rebuild" in remedy else WRITES
            for write in reusing if "/cache/" not in name else ["link"]:
                assert refusal(WRITES[write], folder) == line
        tried += 1
    assert tried > 40
    assert checked(folder)


@pytest.mark.parametrize(("write", "harm"), [("rebuild", "missing"), ("rebuild", "cut"), ("same load", "flipped")])
def test_a_refit_restores_all_derived_files(folder, write, harm):
    for path in files(root := current(folder)):
        if path.stat().st_size and path.parent.name != "inputs" and path != root / "manifest.json":
            HARMS[harm](path)
    assert "`mathkg rebuild`" in refusal(checked, folder)
    assert WRITES[write](folder).changed
    assert checked(folder)
    assert Graph(folder).stats()["documents"] == len(RECORDS)
    assert answer(folder)["classes"][0]["code"] in RECORDS[3]["classes"]


def test_bytes_that_rot_without_a_write_are_found_before_they_are_reused(folder):
    status = (path := largest(folder, "*.sst")).stat()
    HARMS["flipped"](path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    for action in (checked, WRITES["patch"], WRITES["link"]):
        assert path.name in refusal(action, folder)


def test_a_large_graph_is_refitted_where_a_patch_would_reuse_damage(folder, monkeypatch):
    monkeypatch.setattr("loaders.publishing.ALWAYS_REFITTED", 0)
    monkeypatch.setattr("loaders.publishing.STALEST", 1)
    assert Graph(folder).load(MORE[:1]).unfitted
    HARMS["flipped"](largest(folder, "*.sst"))
    assert not Graph(folder).load(MORE[1:]).unfitted
    assert checked(folder)


@pytest.mark.parametrize(
    "change", ["DELETE FROM documents WHERE rowid = 3", "UPDATE documents SET abstract = 'x' WHERE rowid = 3"]
)
def test_a_lost_or_changed_document_is_found(folder, tmp_path, change):
    with closing(sqlite3.connect(current(folder) / "inputs/documents.sqlite")) as connection, connection:
        connection.execute(change)
    assert "documents.sqlite" in refusal(WRITES["load"], folder)
    assert "documents.sqlite" in refusal(Graph(folder).export, tmp_path / "backup.jsonl")


@pytest.mark.parametrize(("pattern", "harm"), [("MANIFEST-*", "cut"), ("MANIFEST-*", "empty"), ("*.sst", "missing")])
def test_a_damaged_store_never_answers_as_an_empty_one(folder, tmp_path, pattern, harm):
    HARMS[harm](largest(folder, pattern))
    graph = Graph(folder)
    for action, argument in ((graph.query, "ASK { ?s ?p ?o }"), (graph.export, tmp_path / "g.nt"), (checked, folder)):
        assert "`mathkg rebuild`" in refusal(action, argument)
    assert not (tmp_path / "g.nt").exists()


def test_an_earlier_generation_stays_while_the_current_one_is_damaged(folder):
    with GraphFolder(folder).open() as earlier:
        WRITES["link"](folder)
        latest, harm = current(folder), ExitStack()
        harm.enter_context(harmed(latest / "inputs/scheme.json", "flipped"))
    with harm:
        refusal(WRITES["load"], folder)
    (folder / "CURRENT").write_text(earlier.name)
    assert f"write {latest.name} into it" in refusal(WRITES["load"], folder)
    assert sorted((folder / "generations").iterdir()) == [earlier.layout.root, latest]


def test_a_damaged_review_folder_stops_every_write(folder):
    (folder / "review").mkdir()
    (folder / "review/proposals.jsonl").write_text("{cut\n{}\n")
    for action in (checked, *WRITES.values()):
        with pytest.raises(GraphError, match=r"proposals\.jsonl"):
            action(folder)


def test_reading_leaves_a_graph_whole_and_the_commands_say_so(folder):
    answer(folder), Graph(folder).query("ASK { ?s ?p ?o }")
    Graph(folder).check()
    assert mathkg("check", folder).stdout == f"{folder} is whole.\n"
    HARMS["cut"](current(folder) / "inputs/scheme.json")
    assert "scheme.json has" in refusal(Graph(folder).check)
    for arguments in (["check"], ["rebuild"], ["predict", "--title", "knots"], ["serve", "--port", 0]):
        result = mathkg(arguments[0], folder, *arguments[1:], check=False, timeout=120)
        assert result.returncode == 1
        assert "scheme.json has" in result.stderr.splitlines()[-1]


def test_a_running_server_notices_damage_and_its_repair(folder):
    with serving(folder) as server:

        def health():
            return requests.get(f"{server.url}/healthz")

        def ask(**options):
            return requests.get(f"{server.url}/sparql", {"query": "ASK { ?s ?p ?o }"}, **options)

        root = current(folder)
        for path in (root / "inputs/documents.sqlite", root / "manifest.json", folder / "CURRENT"):
            for harm in HARMS:
                with harmed(path, harm):
                    assert (reply := health()).status_code == 503
                    assert path.name in reply.json()["detail"] and str(folder) not in reply.text
                    assert ask().ok
                wait_until(lambda: health().ok)
        HARMS["flipped"](largest(root, "*.sst"))
        wait_until(lambda: ask().status_code == 503)
        assert "`mathkg rebuild`" in health().json()["detail"]
        assert requests.get(f"{server.url}/scheme", headers={"Accept": "text/html"}).status_code == 503
        rebuild(GraphFolder(folder))
        assert health().ok and ask().ok
        wait_until(lambda: not root.exists())
        assert "Traceback" not in server.log


def test_a_file_name_in_latin_1_is_loaded_and_its_faults_are_kept(tmp_path):
    file = tmp_path / os.fsdecode("größe.jsonl".encode("latin-1"))
    file.write_text("".join(json.dumps(record) + "\n" for record in [*RECORDS, {"title": "No class"}]))
    assert f"{len(RECORDS)} added" in mathkg("load", tmp_path / "g", file).stdout
    assert "No class" in (tmp_path / "g/rejected/1.csv").read_text()
