"""Text that must leave the graph's folder, or never enter the graph."""

import json
from dataclasses import replace

import pytest

from kg.documents import Document
from kg.errors import GraphError, InputError
from kg.review.queues import Queue, queues
from kg.review.uploads import Fault
from kg.text.sketches import sketch
from loaders.remove import remove
from loaders.reviews.confidential import ConfidentialPapers
from tests.server.pages.queues import KNOTS, confirm, confirmed, files_with, held, loaded, uploaded
from tests.support import mathkg, write_jsonl

ABSTRACT = (
    "We bound the zymurgic number of every planar graph without short cycles, construct infinite families that attain "
    "the bound, and give a linear algorithm for outerplanar graphs of small degree."
)
OTHER = "Modular forms of half integral weight control the rank of quadratic twists of elliptic curves over fields."
SECRET = Document("7", "Xylophone colourings of Kähler neighbourhood graphs", ABSTRACT, doi="10.1000/book")
TRACES = ("ylophone", "zymurgic", "outerplanar")
SAME = {
    "another id": replace(SECRET, id="x", doi=None),
    "retyped title": Document("x", 'The xylophone colorings of K\\"ahler neighborhood grahps.'),
    "new title": Document("x", "A bound", ABSTRACT.replace("every", "each").replace("small", "low")),
    "half the abstract": Document("x", abstract=ABSTRACT[:115]),
    "new abstract": replace(SECRET, id="x", abstract=OTHER, doi=None),
    "only the DOI": Document("x", "Working title", doi="10.1000/book"),
}
DIFFERENT = {
    "same id": Document("7", "Elliptic curves"),
    "another chapter": Document("x", "Elliptic curves", OTHER, doi="10.1000/book"),
    "sequel": Document("x", SECRET.title + " II"),
    "another word": Document("x", SECRET.title.replace("colourings", "partitions")),
}


@pytest.mark.parametrize("erased", [False, True])
def test_a_confidential_paper_is_known_in_any_guise(folder, erased):
    queue = uploaded(folder, SECRET, Document("arXiv:2401.00001", "Old name"), confidential=True)
    if erased:
        queue.erase_unconfirmed()
        assert not files_with(folder, *TRACES)
    papers = ConfidentialPapers(queues(folder))
    assert [name for name, document in (SAME | DIFFERENT).items() if document in papers] == list(SAME)
    assert Document("arXiv:2401.00001", "A new one") in papers


def test_sketches_on_disk_stay_readable():
    found = sketch(SECRET)
    assert (sum(found.sure), sum(found.likely), sum(found.bands)) == (
        4000905378889321,
        268442998931982,
        6639833180393031,
    )


def test_a_load_takes_out_what_became_confidential_in_any_queue(folder):
    first = confirm(uploaded(folder, SECRET))
    confirmed(folder, "9", "Elliptic curves")
    covering = confirmed(folder, "1", KNOTS["title"], abstract="On fibred knots, with a quetzal.")
    files = held(folder)
    assert loaded(folder).added == 2
    second = uploaded(folder, SAME["retyped title"])
    second.erase_unconfirmed()
    for queue in (second, covering):
        queue.make_confidential()
    summary = loaded(folder)
    assert (summary.removed, summary.withdrawn, summary.held_back) == (1, 2, 1)
    assert held(folder).keys() == {"1", "2", "9"} and held(folder)["1"] == files["1"]
    assert files_with(folder, *TRACES, "quetzal") == {first.path.name, covering.path.name}
    assert (loaded(folder).changed, loaded(folder).held_back) == (False, 1)


def test_a_removal_leaves_no_text_in_any_file(folder, tmp_path):
    record = {"id": "7", "title": SECRET.title, "abstract": ABSTRACT.replace("short", "quetzal"), "classes": ["05C10"]}
    skipped = [record | {"id": "copy", "classes": []}, {"id": "other", "title": "Unlabelled and kept"}]
    mathkg("load", folder.path, write_jsonl(tmp_path / "a.jsonl", [record, *skipped]))
    bystander = Document("7", "Elliptic curves", OTHER, doi="10.1000/book")
    own = confirm(uploaded(folder, SECRET, bystander, faults=[Fault(9, f"bad: {SECRET.title}"), Fault(8, "empty")]))
    loaded(folder)
    uploaded(folder, replace(SECRET, id="x", doi=None), confidential=True)
    confirmed(folder, "y", SECRET.title.upper())
    assert {"1.csv", "documents.sqlite", own.path.name} < files_with(folder, *TRACES)

    assert "Erased the text of 3 documents" in mathkg("remove", folder.path, "7").stdout
    assert not files_with(folder, *TRACES, "XYLOPHONE", "quetzal")
    assert files_with(folder, "Unlabelled and kept") == {"1.csv"}
    upload = Queue(folder, own.name).upload
    assert (upload.documents, upload.faults) == ({2: bystander}, [Fault(8, "empty")])
    assert not loaded(folder).changed


def test_a_removal_erases_revised_copies_and_no_other_paper(folder):
    title = "Colouring planar graphs of small diameter"
    abstract = (
        "We bound the colouring number of planar graphs with small diameter, characterise the extremal "
        "triangulations, and settle a conjecture of Matheson and Tarjan by discharging. The proof gives an algorithm "
        "that runs in linear time, and we analyse its behaviour on random maps."
    )
    retyped = abstract.replace("colouring", "coloring").replace("ise", "ize").replace("our on", "or for")
    copies = [
        Document("a", f"{title} (revised)", f"{abstract} This revised version mends a lemma and adds two figures."),
        Document("b", "On a conjecture of Matheson and Tarjan", retyped.replace("gives", "yields")),
    ]
    others = [
        Document("c", f"{title} (revised)", OTHER),
        Document("d", title.replace("planar", "toroidal"), abstract.replace("planar", "toroidal")),
        Document("e", f"{title} II", abstract.replace("linear", "cubic")),
        Document("f", "Random maps", f"{abstract[-105:]} {OTHER}"),
    ]
    loaded(folder, [{"id": "7", "title": title, "abstract": abstract, "classes": ["05C15"]}])
    queue = uploaded(folder, *copies, *others)
    assert remove(folder, ["7"]).erased == 2
    assert list(Queue(folder, queue.name).upload.documents.values()) == others


def test_a_failed_removal_erases_nothing_and_a_load_finishes_an_interrupted_one(folder, monkeypatch):
    queue = confirm(uploaded(folder, SECRET))
    loaded(folder)
    with pytest.raises(InputError, match="no documents"):
        remove(folder, held(folder))
    assert Queue(folder, queue.name).upload.documents == {1: SECRET}

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(GraphError, match="the next load erases"):
        patch.setattr("kg.review.queues.write_upload", full_disk)
        remove(folder, ["7"])
    assert loaded(folder).erased == 1 and not files_with(folder, *TRACES)
    assert json.loads(queue.path.read_text().splitlines()[1])["erased"]["id"] == "7"
