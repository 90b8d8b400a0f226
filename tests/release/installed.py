"""An installed mathkg, as a new user meets it. `check-install` runs these tests, outside the checkout."""

import os
import re
import subprocess
import sys
import tarfile
import tomllib
from contextlib import closing
from importlib import import_module, metadata
from pathlib import Path

import pandas as pd
import pytest
import requests
from distributed import LocalCluster
from packaging.requirements import Requirement
from packaging.version import Version

import mathkg as api
from tests.server.support import rows, serving
from tests.support import ROOT, SAMPLE, mathkg
from tests.wikidata_seed.standins import Wikidata
from tests.wikidata_seed.world import CITE, ENTITIES, load_corpus, proposed

PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"][
    "packages"
]
PROJECT_FILES = set((ROOT / "files.txt").read_text().splitlines())


def test_the_code_under_test_is_the_installed_one():
    assert all(Path(import_module(name).__file__).is_relative_to(sys.prefix) for name in PACKAGES)


def test_each_dependency_is_at_its_lower_bound():
    wanted = [
        requirement
        for requirement in map(Requirement, metadata.requires("mathkg"))
        if not requirement.marker or any(requirement.marker.evaluate({"extra": e}) for e in ("cluster", "notebook"))
    ]
    bounds = {r.name: Version(limit.version) for r in wanted for limit in r.specifier if limit.operator == ">="}
    assert bounds == {r.name: Version(metadata.version(r.name)) for r in wanted}


def test_it_holds_every_file_of_the_packages_and_no_other():
    installed = {str(file) for file in metadata.files("mathkg") if file.suffix != ".pyc"}
    own = {name for name in installed if not re.match(r"\.\./|mathkg-[^/]*\.dist-info/", name)}
    assert own == {name for name in PROJECT_FILES if name.split("/")[0] in PACKAGES}


def test_each_browser_library_has_its_licence_in_the_metadata():
    libraries = {Path(name).parent for name in PROJECT_FILES if re.search(r"/vendor/.*\.js$", name)}
    licensed = {Path(name).parent for name in metadata.metadata("mathkg").get_all("License-File")}
    assert libraries and licensed == libraries | {Path()}


def test_the_sdist_holds_only_the_projects_files():
    (file,) = (ROOT / "dist").glob("*.tar.gz")
    with tarfile.open(file) as archive:
        names = {name.split("/", 1)[1] for name in archive.getnames()}
    assert names - PROJECT_FILES == {"PKG-INFO"}


def test_the_command_knows_its_version_and_runs_the_demo(tmp_path):
    def run(*arguments):
        return subprocess.check_output([Path(sys.prefix, "bin", "mathkg"), *arguments], cwd=tmp_path, text=True)

    assert run("--version").split()[-1] == metadata.version("mathkg")
    assert re.search(r"83C57 .*%\s+\+\d", run("demo", "--no-serve"))


def test_the_server_gives_its_pages_their_files_and_its_apis(sample_graph):
    with serving(sample_graph, workers=2) as server:
        for path in ("/", "/query", "/review", "/scheme", "/class/83C57", "/ontology", "/shapes", "/openapi.json"):
            assert requests.get(server.url + path, headers={"Accept": "text/html,*/*;q=0.1"}).status_code == 200, path
        for name in (name for name in PROJECT_FILES if name.startswith("server/static/")):
            served = requests.get(server.url + name.removeprefix("server")).content
            assert served == metadata.distribution("mathkg").locate_file(name).read_bytes(), name
        answer = requests.post(f"{server.url}/api/explain", json={"keywords": ["planar graph"]}).json()
        assert answer["classes"][0]["code"] == rows(server.url, answer["sparql"])[0]["code"] == "05C10"
        assert "Traceback" not in server.log


def test_the_python_api_predicts_and_reports(sample_graph, tmp_path):
    with api.Graph(sample_graph) as graph:
        frame = graph.predict(pd.DataFrame({"id": ["a"], "title": ["Drawing a planar graph"]}), top=1)
        result = graph.evaluate(SAMPLE / "unclassified.jsonl", report=tmp_path)
    assert list(frame["code"]) == ["05C10"]
    assert result.summary["ndcg@10"] > 0.8 and "<svg" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("source", ["pywikibot", "sparql"])
def test_linking_and_seeding_reach_a_wiki(source, tmp_path):
    graph = load_corpus(tmp_path, "--cite", CITE)
    with closing(Wikidata(ENTITIES)) as wiki:
        settings = {f"MATHKG_{name.upper()}": url for name, url in wiki.addresses.items()}
        settings |= {"MATHKG_CONTACT": "operator@example.org", "XDG_CACHE_HOME": str(tmp_path / "cache")}
        for command in (["link", graph], ["seed", graph, "--out", tmp_path / "out"]):
            mathkg(*command, "--source", source, "--delay", 0, env=os.environ | settings)
    assert proposed(tmp_path / "out")["Q1"]["code"] == "05C10"


def test_a_load_runs_on_a_dask_cluster(tmp_path):
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        mathkg("load", tmp_path / "g", SAMPLE / "unclassified.jsonl", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert api.Graph(tmp_path / "g").stats()["documents"] == 24
