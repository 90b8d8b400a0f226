import re

import click

import mathkg
from mathkg.cli import commands
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_example_runs(tmp_path, monkeypatch):
    (tmp_path / "mathkg").symlink_to(ROOT / "mathkg")
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/predicting.md").read_text(), re.DOTALL)
    exec(example, {})
    assert mathkg.Graph(tmp_path / "g").stats()["documents"] > 300


def test_every_option_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    context = click.Context(commands)
    parameters = [p for name in commands.list_commands(context) for p in commands.get_command(context, name).params]
    options = {max(p.opts, key=len) for p in parameters if isinstance(p, click.Option)}
    assert {option for option in options if option not in text} == set()


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor
