"""No term of a withheld abstract is public unless two different works have it."""

import pytest

from mathkg import Graph
from tests.corpora import invented_words

WORDS = ["quokka", "zebroid", "xylitol", "wombat", "vanadium", "ulexite", "tamarin", "sarsen"]
ABSTRACT = f"{' '.join(WORDS).capitalize()} hold for $\\zeugma^2 + q$ and numbat okapi pangolin quetzal."
SECRET = {"id": "s", "title": "On compounds", "abstract": ABSTRACT, "classes": ["92C50"]}
COPIES = {
    "none": [],
    "again": [SECRET | {"id": "t"}],
    "retitled": [SECRET | {"id": "t", "title": "Something else", "classes": ["05C10"]}],
    "shortened": [SECRET | {"id": "t", "title": "Short", "abstract": " ".join(WORDS)}],
    "extended": [SECRET | {"id": "t", "title": "Long", "abstract": ABSTRACT + " We add planar graph colouring."}],
    "snippet": [SECRET | {"id": "t", "title": "Found", "abstract": "Quokka zebroid ..."}],
    "reworked": [
        SECRET | {"id": "t", "title": "New", "abstract": f"{' '.join(WORDS)}. {' '.join(invented_words(0, 7))}"}
    ],
    "two groups of near copies": [
        SECRET | {"id": f"{group}{n}", "title": group, "abstract": f"{ABSTRACT} {added} {invented_words(n, 1)[0]}"}
        for group in ("First", "Second")
        for added in [" ".join(invented_words(group, 9))]
        for n in range(7)
    ],
    "sixty times": [SECRET | {"id": f"t{n}"} for n in range(60)],
    "sixty titles": [SECRET | {"id": f"t{n}", "title": f"Version {chr(97 + n % 26) * (2 + n)}"} for n in range(60)],
}


def leaked(triples):
    return {word for word in [*WORDS, "zeugma"] for line in triples if word in line.lower()}


@pytest.mark.parametrize("copies", COPIES.values(), ids=COPIES)
def test_one_work_publishes_nothing(tmp_path, records, content, copies):
    graph = Graph(tmp_path / "g")
    graph.load([*records, SECRET, *copies])
    assert not leaked(content(graph))


def test_a_title_and_a_second_work_make_a_term_public_until_they_are_removed(tmp_path, records, content):
    graph = Graph(tmp_path / "g")
    other = {
        "id": "o",
        "title": "Wombat burrows",
        "abstract": "A quokka zebroid is a rare animal of western islands.",
        "classes": ["92C50"],
    }
    graph.load([*records, SECRET, *COPIES["again"], other])
    assert leaked(content(graph)) == {"quokka", "zebroid", "wombat"}
    graph.load([other | {"classes": ["05C10"]}], refit=False)
    assert leaked(content(graph)) == {"quokka", "zebroid", "wombat"}
    graph.remove("o", refit=False)
    assert not leaked(content(graph))


@pytest.mark.parametrize("refit", [True, False])
def test_the_counts_of_a_captions_word_do_not_give_an_abstract_away(tmp_path, records, refit):
    (tmp_path / "classes.tsv").write_text("code\tcaption\n05C10\tQuokka zebroid theory\n92C50\tMedicine\n")
    graph = Graph(tmp_path / "g")
    graph.load(records, scheme=tmp_path / "classes.tsv")
    graph.load([SECRET], refit=refit)
    about = "{ VALUES ?term { <term/word/quokka> <term/phrase/quokka_zebroid> } ?term mk:documentCount ?count }"
    assert graph.query(f"SELECT ?count {about}")["count"].tolist() == [0, 0]
    assert not graph.query(f"ASK {{ {about} ?edge mk:strongTerm ?term ; mk:class class:92C50 }}")
