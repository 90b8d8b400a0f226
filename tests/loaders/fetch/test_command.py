"""`mathkg fetch` as a user runs it."""

import json
import subprocess
import sys

import pytest


@pytest.fixture
def mathkg(tmp_path):
    def run(*arguments):
        program = [sys.executable, "-c", "from mathkg.cli import main; main()"]
        return subprocess.run([*program, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


def test_the_path_goes_to_output_and_the_licence_to_errors(mathkg, stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("MATHKG_ZENODO_URL", stand_in.url)
    done = mathkg("fetch", "zbmath", "--out", "new/data")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / done.stdout.strip()).read_bytes() == stand_in.files["out.csv"]
    assert "cc-by-sa-4.0" in done.stderr


@pytest.mark.parametrize(("setting", "name"), [("MSC", "msc2020"), ("ZBMATH", "zbmath-updates --after 0")])
def test_each_service_has_its_own_setting(mathkg, stand_in, monkeypatch, setting, name):
    monkeypatch.setenv(f"MATHKG_{setting}_URL", stand_in.url)
    assert mathkg("fetch", *name.split()).returncode == 0 and stand_in.requests


def test_the_option_overrides_the_setting(mathkg, stand_in):
    assert mathkg("fetch", "MSC2020", "--url", stand_in.url).stdout == "MSC_2020.csv\n"


def test_no_network_is_one_line(mathkg):
    done = mathkg("fetch", "second-opinion")
    assert (done.returncode != 0, done.stdout) == (True, "")
    [line] = done.stderr.splitlines()
    assert "cannot reach 127.0.0.1" in line


@pytest.mark.parametrize(
    "arguments", [("zbmath", "--after", "0"), ("zbmath-updates", "--after", "1", "--graph", "g")], ids=" ".join
)
def test_options_that_do_not_go_together_are_refused(mathkg, stand_in, arguments):
    done = mathkg("fetch", *arguments, "--url", stand_in.url)
    assert done.returncode != 0 and "--after" in done.stderr
    assert stand_in.requests == []


def test_updates_start_after_the_graph_and_load_into_it(mathkg, stand_in, tmp_path):
    known = [{"id": name, "title": f"On {name}", "classes": ["05C10"]} for name in ("9", "10", "own-99")]
    (tmp_path / "known.jsonl").write_text("".join(json.dumps(record) + "\n" for record in known))
    assert mathkg("load", "g", "known.jsonl").returncode == 0
    stand_in.ids = [9, 10, 11, 12]
    done = mathkg("fetch", "zbmath-updates", "--graph", "g", "--url", stand_in.url)
    assert done.stdout == "zbmath-updates-11-12.jsonl\n", done.stderr
    assert mathkg("load", "g", done.stdout.strip()).returncode == 0
    assert json.loads(mathkg("stats", "g", "--format", "json").stdout)["documents"] == 5
