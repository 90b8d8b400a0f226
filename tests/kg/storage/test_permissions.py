"""Only a graph's owner can read withheld text, and any account can serve the rest."""

import ctypes
import gzip
import os
import shutil
import stat
import subprocess
import sys

import pytest
import requests

from kg.storage.folder import GraphFolder
from kg.storage.links import Link
from loaders.links import store_links
from mathkg import Graph
from tests.kg.storage.harming import FILE_NAME, current, files
from tests.server.support import serving
from tests.support import SAMPLE, mathkg, sample_records, write_jsonl
from tests.wikidata_seed.world import entity, write_dump

SECRET = "Zyzzyva quokkas juggle"
NOBODY = 65534
_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 24, 1, 2

RECORDS = [
    {**record, "primary": None, "references": [], "classes": [f"topic-{number % 5}"]}
    for number, record in enumerate(sample_records()[::6])
]
RECORDS[0]["abstract"] = SECRET
REJECTED = {"title": "No class", "abstract": SECRET}


def exposed(folder, text):
    """The files with this text that the modes let another account read."""

    def is_open(path):
        above = [parent for parent in path.parents if parent.is_relative_to(folder)]
        return path.stat().st_mode & 0o044 and all(parent.stat().st_mode & 0o011 for parent in above)

    return [path for path in files(folder) if is_open(path) and text.encode() in path.read_bytes()]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("owned")
    mathkg("load", home / "g", write_jsonl(home / FILE_NAME, [*RECORDS, REJECTED]), "--cite", "Q1", umask=0o022)
    return home / "g"


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "g")


def as_stranger(folder):
    """Options for a process that does not own the graph. It stays root, whose interpreter this may be, but is bound
    by files' modes like any account."""
    if os.getuid() or sys.platform != "linux":
        pytest.skip("needs root on Linux, to give the graph to another account")
    for path in [folder, *folder.rglob("*")]:
        os.chown(path, NOBODY, NOBODY)
    prctl = ctypes.CDLL(None).prctl
    options = {
        "preexec_fn": lambda: [prctl(_PR_CAPBSET_DROP, right) for right in (_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH)]
    }
    for private in (current(folder) / "inputs/documents.sqlite", *folder.glob("rejected/*")):
        assert b"denied" in subprocess.run(["cat", private], capture_output=True, env={}, **options).stderr
    return options


def test_withheld_text_is_private_at_every_stage_under_any_umask(tmp_path):
    folder, stages = tmp_path / "g", set()

    def look(stage, done, total):
        if stage not in stages:
            stages.add(stage)
            for private in (*folder.glob("generations/*/scratch"), *folder.rglob("documents.sqlite")):
                assert not private.stat().st_mode & 0o077

    umask = os.umask(0)
    try:
        for records, refit in ((RECORDS[:-1], None), (RECORDS[-1:], False)):
            file = write_jsonl(tmp_path / FILE_NAME, [*records, *records, REJECTED])
            Graph(folder).load(file, refit=refit, progress=look)
            assert len(stages) > 3
            assert not exposed(folder, SECRET) + exposed(folder, FILE_NAME)
            assert exposed(folder, RECORDS[0]["id"])
            stages.clear()
    finally:
        os.umask(umask)
    assert stat.S_IMODE((folder / "rejected/1.csv").stat().st_mode) == 0o600


def test_the_titles_follow_a_patch(folder):
    graph = Graph(folder)
    graph.remove(RECORDS[2]["id"], refit=False)
    graph.load([{**RECORDS[3], "year": 1999}, {**RECORDS[4], "id": "new", "title": "Knots"}], refit=False)
    graph.load(RECORDS[5:7], cite="Q2", refit=False)
    with graph.folder.open() as generation:
        query = "SELECT rowid, id, title, doi, title_digest FROM documents ORDER BY rowid"
        assert generation.titles.rows(query) == generation.corpus.rows(query)


def test_another_account_serves_the_whole_public_graph(folder):
    record, stranger = RECORDS[1], as_stranger(folder)
    with serving(folder, **stranger) as server:

        def get(path, **options):
            (reply := requests.get(f"{server.url}/{path}", **options)).raise_for_status()
            return reply

        example = get("classify/example").json()
        (source,) = (each for each in RECORDS if each["title"] == example["title"])
        assert len(example["keywords"].split("; ")) == len(source["keywords"]) and not example["abstract"]
        assert "topic-" in requests.post(f"{server.url}/classify/answer", json=example).text
        query = f'SELECT ?document {{ ?document dcterms:identifier "{record["id"]}" }}'
        (found,) = get("sparql", params={"query": query}).json()["results"]["bindings"]
        page = get(found["document"]["value"].split("/", 3)[3], headers={"Accept": "text/html"})
        assert record["id"] in page.text
        dump = gzip.decompress(get("dump.nt.gz").content).decode()
        assert record["id"] in dump and SECRET not in dump
        assert get("healthz").json()["status"] == "ok"


def test_another_account_gets_the_owners_answers(original, folder, tmp_path):
    stranger = as_stranger(folder)
    file = write_jsonl(tmp_path / "seen.jsonl", RECORDS[:9])
    options = "--input", file, "--explain", "--format", "jsonl"
    answers = mathkg("predict", folder, *options, **stranger).stdout
    assert '"similarity"' in answers
    assert answers == mathkg("predict", original, *options).stdout
    theirs, owners = (mathkg("evaluate", folder, file, check=False, **who) for who in (stranger, {}))
    assert theirs.returncode == 1 and theirs.stderr == owners.stderr


def test_what_needs_the_withheld_text_says_so(tmp_path):
    Graph(folder := tmp_path / "g").load(sample_records(), scheme=SAMPLE / "classes.tsv", cite="Q1")
    store_links(GraphFolder(folder), [Link("black hole", "Q589", "dump")])
    stranger = as_stranger(folder)
    dump = write_dump(tmp_path / "entities.json.gz", [entity(589, "black hole", "region of spacetime")])
    for command, *options in (
        ["check"],
        ["rebuild"],
        ["export", tmp_path / "backup.jsonl"],
        ["seed", "--out", tmp_path / "batches", "--source", dump],
    ):
        result = mathkg(command, folder, *options, check=False, **stranger)
        assert result.returncode == 1
        assert "holds withheld text; run it as the graph's owner" in result.stderr.splitlines()[-1]
