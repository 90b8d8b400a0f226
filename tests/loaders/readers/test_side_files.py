import pytest

from kg.errors import InputError
from kg.storage.links import PERSON, Link
from loaders.readers import ReadOptions, read_keywords, read_links, read_rows, read_second_opinion


@pytest.mark.parametrize(
    "text",
    [
        "keyword,qid\nknot,Q1\nthing,none\nundecided,\n",
        "\ufeffOur links\r\n\r\nTerm;Wikidata ID\r\nknot; https://www.wikidata.org/wiki/Q1\r\nthing;None\r\n",
        "knot\tq1\nthing\tNONE\nknot\twd:Q1\n",
    ],
)
def test_links(write, text):
    assert read_links(write("links.csv", text)) == [Link("knot", "Q1", PERSON), Link("thing", None, PERSON)]


@pytest.mark.parametrize(
    ("row", "message"), [("link,P31", "line 3: P31 is not a QID"), ("knot,Q2", "line 3.*on line 2")]
)
def test_bad_links(write, row, message):
    with pytest.raises(InputError, match=message):
        read_links(write("links.csv", f"keyword,qid\nknot,Q1\n{row}\n"))


@pytest.mark.parametrize(
    "text",
    [
        "zbmath-id, zbmath-msc, mr-id, mr-msc\n7, 68R10, MR1, 68W25 05C70\n8, 68R10, MR2, \n",
        "ID;Codes\n7;05C70 (secondary) 68W25 (primary)\n",
    ],
)
def test_second_opinion(write, text):
    assert read_second_opinion(write("second.csv", text)) == {"7": ("68W25", "05C70")}


def test_second_opinion_with_a_damaged_code(write):
    with pytest.raises(InputError, match=r"line 2: 4\.60E\+36"):
        read_second_opinion(write("second.csv", "id,msc\n7,4.60E+36\n"))


def test_real_second_opinions(shared_data):
    assert read_second_opinion(shared_data / "formats" / "zbmath-interrater.csv")["5635019"] == ("54-06", "55-06")
    assert len(read_second_opinion(shared_data / "zbmath" / "keywords-dev-second-opinion.csv")) == 367
    assert read_second_opinion(shared_data / "zbmath" / "references-dev-second-opinion.csv")["6284398"] == ("58J60",)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "\ufeffknot \r\n\r\ngroups, finite\r\n"),
        ("list.csv", 'knot\n"groups, finite"\n'),
        ("list.txt", "Keyword\nknot\ngroups, finite\n"),
        ("table.csv", 'n,keyword\n1,knot\n2,"groups, finite"\n'),
    ],
)
def test_keywords(write, name, text):
    assert read_keywords(write(name, text)) == ["knot", "groups, finite"]


def test_rows_of_an_edited_table(write):
    path = write("proposals.csv", "Reviewed\n\n QID ;Code;My note\nQ1; 05C10 ;fine\n;;\nQ2;11G05\n")
    assert read_rows(path, ReadOptions(), "qid", "code", optional=["decision"]) == [
        (4, {"qid": "Q1", "code": "05C10", "My note": "fine", "decision": ""}),
        (6, {"qid": "Q2", "code": "11G05", "My note": "", "decision": ""}),
    ]
    with pytest.raises(InputError, match="line 3: no column for decision"):
        read_rows(path, ReadOptions(), "qid", "decision")
