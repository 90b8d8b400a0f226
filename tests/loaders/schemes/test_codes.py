import csv
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.schemes import Concept, Scheme
from loaders.schemes import complete_scheme, read_codes

MSC = complete_scheme(None, ["05C10"])
ENDINGS = [
    "-XX",
    "-01",
    "-11",
    *(letter + end for letter in string.ascii_uppercase for end in ("xx", "05", "10", "99")),
]
CODE = st.builds("{:02}{}".format, st.integers(0, 97), st.sampled_from(ENDINGS))
CODES = st.lists(CODE, min_size=1, max_size=6, unique=True)
SEPARATORS = st.sampled_from([" ", ", ", ",", ";", "; ", " / ", " and ", "\n", " \\and ", "|", ". "])


@given(CODES, SEPARATORS, st.sampled_from([str, str.lower, str.upper]), st.sampled_from(["", "MSC2020: ", "(2010) "]))
def test_any_separator_and_case(codes, separator, case, opening):
    assert read_codes(opening + case(separator.join(codes)), MSC) == (tuple(codes), None, ())


@given(
    CODES.filter(lambda codes: len(codes) > 1),
    st.sampled_from(
        [
            "{0} (Primary) {1} (Secondary)",
            "Primary: {0}. Secondary: {1}",
            "secondary {1}; primary {0}",
            "{1} (secondary), {0} (primary)",
            "{0}; Secondary {1}",
            "{0} ({1})",
        ]
    ),
)
def test_the_primary_is_found_and_comes_first(codes, form):
    assert read_codes(form.format(codes[0], ", ".join(codes[1:])), MSC) == (tuple(codes), codes[0], ())


@given(CODES)
def test_a_list_reads_the_same_written_out(codes):
    assert (
        read_codes(codes, MSC) == read_codes(repr(codes), MSC) == read_codes(codes * 2, MSC) == (tuple(codes), None, ())
    )


@given(st.text() | st.text("0159ACEOx-+.,;( )"))
def test_whatever_is_read_is_a_code_and_reads_back(text):
    found = read_codes(text, MSC)
    assert read_codes(" ".join(found.codes), MSC) == (found.codes, None, ())
    assert found.primary in (None, *found.codes[:1])


@pytest.mark.parametrize(
    "damaged",
    [
        "4.60E+36",
        "5E+10",
        "50000000000",
        "110000",
        "45413",
        "05-Jan",
        "May-01",
        "1. Mai",
        "2024-05-01",
        "5/1/2024",
        "01.05.2024",
    ],
)
def test_spreadsheet_damage_is_never_guessed(damaged):
    codes, _, problems = read_codes(f"35Q30; {damaged}", MSC)
    assert codes == ("35Q30",)
    assert ["spreadsheet" in problem for problem in problems] == [True]


@pytest.mark.parametrize(
    "typed",
    [
        "5C10",
        "05\N{CYRILLIC CAPITAL LETTER ES}10",
        "12:30",
        "05C100",
        "D006801",
        "math.CO",
        "02.30.Jr",
        "12 pages",
        "algebra",
        "5",
        "pp. 12-15",
    ],
)
def test_other_things_are_reported(typed):
    codes, _, problems = read_codes(typed, MSC)
    assert codes == ()
    assert problems


def test_branches_by_their_short_names():
    assert read_codes("35, 11M", MSC).codes == ("35-XX", "11Mxx")


def test_lists_as_authors_type_them(shared_data):
    with (shared_data / "msc-as-typed.tsv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    for typed, codes, reported in rows:
        found = read_codes(typed, MSC)
        assert (found.codes, bool(found.problems)) == (tuple(codes.split()), bool(reported)), typed
        assert bool(found.primary) == ("primary" in typed.lower() or typed.startswith("05C15 (")), typed


def test_without_a_scheme_the_shape_says_the_notation():
    assert read_codes("35q30, F.1.3") == (("35Q30",), None, ("F.1.3 is not an MSC code",))
    assert read_codes("d006801 D000818").codes == ("D006801", "D000818")
    assert read_codes("math.CO hep-th").codes == ("math.CO", "hep-th")
    assert read_codes("Number theory; Algebra (primary)")[:2] == (("Algebra", "Number theory"), "Algebra")


def test_a_scheme_lends_its_captions_and_iris():
    concepts = [
        Concept("004", {"en": "Data, big"}, matches=("http://example.org/data",)),
        Concept("510", {"en": "General"}),
        Concept("520", {"en": "General"}),
    ]
    scheme = Scheme("Shelves", {concept.code: concept for concept in concepts})
    for typed in ("004", "data, BIG", "<https://example.org/data>"):
        assert read_codes(typed, scheme) == (("004",), None, ())
    assert read_codes("510, 530", scheme) == (("510", "530"), None, ())
    for typed in ("4", "General", "05C10"):
        assert read_codes(typed, scheme) == ((), None, (f"{typed} is not a code of this scheme",))
