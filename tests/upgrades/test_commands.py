"""Each door on a graph that the first release wrote: it is brought up to date once, and says so on standard error."""

import json
import os
import pty
import subprocess
from contextlib import suppress

import pytest
import requests

from loaders.rebuild import UPGRADING
from mathkg import Graph
from tests.queries.endpoint.standin import standing_in
from tests.queries.endpoint.virtuoso import PASSWORD, USER
from tests.server.support import ask, serving
from tests.support import COMMAND, SAMPLE, mathkg, sample_records, write_jsonl
from tests.wikidata_seed.world import write_dump


def is_behind(folder):
    with Graph(folder).folder.open(checked=False) as generation:
        return generation.is_behind


@pytest.mark.parametrize(
    "arguments",
    [
        ["predict", "--keyword", "black hole", "--format", "jsonl"],
        ["predict", "--input", "many.jsonl", "--format", "jsonl"],
        ["evaluate", SAMPLE / "unclassified.jsonl", "--format", "json"],
        ["stats", "--format", "json"],
        ["query", "ASK { ?s ?p ?o }"],
        ["export", "all.nt"],
    ],
    ids=["predict", "batch", "evaluate", "stats", "query", "export"],
)
def test_a_reading_command_prints_the_same_as_it_does_afterwards(released, tmp_path, arguments):
    write_jsonl(tmp_path / "many.jsonl", sample_records())  # Several batches, so that workers are forked.
    first, second = (mathkg(arguments[0], released, *arguments[1:], cwd=tmp_path) for _ in range(2))
    assert first.stderr.count(UPGRADING) == 1 and UPGRADING not in second.stderr
    assert first.stdout == second.stdout


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["load"], "now has"),
        (["remove", "sample-001"], "Removed 1."),
        (["rebuild"], "now has"),
        (["link", "--undo", "entropy"], "changes"),
        (["seed", "--out", "batches", "--source", "entities.json"], "proposals.csv has the evidence"),
    ],
    ids=["load", "remove", "rebuild", "link", "seed"],
)
def test_a_writing_command_upgrades_first(released, tmp_path, arguments, printed):
    write_dump(tmp_path / "entities.json")
    result = mathkg(arguments[0], released, *arguments[1:], cwd=tmp_path)
    assert result.stderr.count(UPGRADING) == 1 and UPGRADING not in result.stdout
    assert printed in result.stdout and not is_behind(released)


def test_publish(released):
    with standing_in() as standin:
        server = "--endpoint", standin.url, "--endpoint-user", USER, "--store-url", standin.store_url
        result = mathkg("publish", released, *server, env=os.environ | {"MATHKG_ENDPOINT_PASSWORD": PASSWORD})
    assert UPGRADING in result.stderr and result.stdout.startswith("Published")


def test_fetch_reads_the_ids(released, tmp_path):
    arguments = "zbmath-updates", "--graph", released, "--url", "http://127.0.0.1:9/", "--out", tmp_path
    result = mathkg("fetch", *arguments, check=False)
    assert UPGRADING in result.stderr and "no document has a zbMATH id" in result.stderr and not result.stdout


def test_serve_upgrades_before_its_workers_start(released):
    with serving(released, workers=2) as server:
        assert server.log.count(UPGRADING) == 1 and server.log.index(UPGRADING) < server.log.index("Serving")
        assert requests.post(f"{server.url}/api/predict", json={"keywords": ["black hole"]}).json()["classes"]
        assert ask(server.url, "ASK { ?s ?p ?o }").json()["boolean"]


def test_check_writes_nothing(released):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in released.rglob("*")}

    before = files()
    assert "brings it up to date" in mathkg("check", released).stdout
    assert Graph(released).check() is False
    assert files() == before


def test_a_terminal_gets_a_bar_and_the_results_stay_clean(released):
    screen, terminal = pty.openpty()
    command = [*COMMAND, "evaluate", released, SAMPLE / "unclassified.jsonl", "--format", "json"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:  # Linux ends a terminal with an error.
            while chunk := reader.read(4096):
                shown += chunk
        assert json.load(process.stdout)["documents"]
    assert UPGRADING.encode() in shown and b"\x1b[" in shown


def test_python_shows_the_progress(released, capfd):
    assert Graph(released).answer(keywords=["black hole"])["classes"]
    shown = capfd.readouterr()
    assert UPGRADING in shown.err and not shown.out


def test_python_may_take_the_progress_itself(released, capfd):
    stages = []
    assert Graph(released, progress=lambda stage, done, total: stages.append(stage)).load().changed
    assert stages.count(UPGRADING) == 1 and capfd.readouterr() == ("", "")
