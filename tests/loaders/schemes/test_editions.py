import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from loaders.schemes import complete_scheme, read_conversion, read_scheme, with_previous_edition

OLD = """code\ttext
05C10\tDrawings [See also 57M30]
57M25\tKnots and braids
57M30\tWild things
57M40\tCoverings
57M50\tLens spaces
"""
NEW = """code\ttext
05C10\tDrawings [See also 57K30]
57K10\tKnots
57K20\tBraids
57K30\tEmbeddings
57M40\tCoverings
"""


@pytest.fixture
def editions(tmp_path):
    for name, text in (("new.tsv", NEW), ("old.tsv", OLD)):
        (tmp_path / name).write_text(text)
    return read_scheme(tmp_path / "new.tsv"), read_scheme(tmp_path / "old.tsv")


def test_successors_follow_captions_and_cross_references(editions):
    scheme = with_previous_edition(*editions, None)
    retired = {code: item.successors for code, item in scheme.concepts.items() if not item.current}
    assert retired == {"57M25": ("57K10", "57K20"), "57M30": ("57K30",), "57M50": ()}
    assert (scheme.label("57M25"), scheme.concepts["57M25"].successors_inferred) == ("Knots and braids", True)
    assert [code for code, item in scheme.concepts.items() if item.new] == ["57K10", "57K20", "57K30", "57Kxx"]


def test_a_conversion_file_wins(editions, tmp_path):
    (tmp_path / "c.csv").write_text("MSC2010;MSC2020\n57M25;57K20\n57M25;57K30, 99Z99\n58F05;57K10\n57M40;57K10\n")
    conversion = read_conversion(tmp_path / "c.csv")
    concepts = with_previous_edition(*editions, conversion).concepts
    assert (concepts["57M25"].successors, concepts["57M25"].successors_inferred) == (("57K20", "57K30"), False)
    assert (concepts["57M30"].successors_inferred, concepts["57M40"].successors) == (True, ())
    alone = with_previous_edition(editions[0], None, conversion)
    assert (alone.path("58F05"), alone.concepts["58F05"].successors) == (["58-XX", "58Fxx", "58F05"], ("57K10",))
    assert not any(concept.new for concept in alone.concepts.values())


def test_a_damaged_conversion_file(tmp_path):
    (tmp_path / "c.csv").write_text("old,new\n57M25,57K10\n53C44,5.30E+11\n")
    with pytest.raises(InputError, match=r"line 3: 5\.30E"):
        read_conversion(tmp_path / "c.csv")


def test_another_scheme_is_no_previous_edition(editions):
    with pytest.raises(InputError, match="not an edition"):
        with_previous_edition(editions[0], complete_scheme(None, ["D000001"]), None)


def test_completion_and_editions_in_either_order(editions):
    new, old = editions
    codes = ["57M25", "16W30", "05C10"]
    scheme = complete_scheme(with_previous_edition(new, old, None), codes)
    assert scheme == with_previous_edition(complete_scheme(new, codes), old, None)
    assert [scheme.concepts[code].current for code in [*scheme.path("16W30"), "05C10"]] == [False, False, False, True]


def test_real_editions(shared_data):
    new, old = (read_scheme(shared_data / "msc" / name) for name in ("MSC_2020.csv", "msc2010.tsv"))
    concepts = with_previous_edition(new, old, None).concepts
    assert concepts["57M25"].successors[0] == "57K10"
    assert concepts["53C44"].successors[:2] == ("53E10", "53E20")
    assert set(concepts["14F05"].successors[:2]) == {"14F06", "14F08"}
    assert (concepts["17A32"].current, concepts["17A32"].successors) == (True, ())
    assert all(
        concepts[heir].current and concepts[heir].assignable for item in concepts.values() for heir in item.successors
    )


@given(st.lists(st.from_regex(r"[01][05]([AB](10|99|xx)|-0[12]|-XX)", fullmatch=True), min_size=1))
def test_an_inferred_msc_is_whole_and_sorted(codes):
    scheme = complete_scheme(None, codes)
    assert scheme.to_json() == complete_scheme(None, reversed(codes)).to_json()
    assert list(scheme.concepts) == sorted({ancestor for code in codes for ancestor in scheme.path(code)})
    assert {scheme.path(code)[0] for code in codes} == {f"{code[:2]}-XX" for code in codes}
    assert scheme.inferred
    assert all(concept.current for concept in scheme.concepts.values())


@pytest.mark.parametrize(("codes", "notation"), [(["D000001"], "mesh"), (["math.CO"], "arxiv"), (["Algebra"], "plain")])
def test_other_inferred_schemes_are_flat(codes, notation):
    scheme = complete_scheme(None, codes)
    assert (list(scheme.concepts), scheme.notation) == (codes, notation)
