import gzip
import io
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from loaders.formats.limits import MAX_FIELD_CHARS, MAX_RECORD_CHARS
from loaders.readers import Accepted, Rejected, read_mappings
from loaders.readers.fields import DOCUMENT_FIELDS

ARTICLE = "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>{}</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"  # noqa: E501
RDF_XML = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="https://schema.org/">
<s:ScholarlyArticle rdf:about="http://example.org/1"><s:name>{}</s:name></s:ScholarlyArticle></rdf:RDF>"""
NESTED = '<!ENTITY e0 "words">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def test_a_long_field_costs_only_its_record(records):
    found = records("t.csv", f"id,abstract,msc\n1,{'x' * (MAX_FIELD_CHARS + 1)},05C10\n2,{'x' * 200_000},05C10\n")
    assert [type(record) for record in found] == [Rejected, Accepted]
    assert (found[0].id, "1,000,000" in found[0].cause) == ("1", True)


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("t.csv", "title,msc\n"),
        ("t.jsonl", '{"title": "'),
        ("t.json", '[{"title": "'),
        ("t.tex", ""),
        ("t.bib", "@a{b,"),
        ("t.xml", "<record>"),
        ("t.ttl", '<a:b> <a:c> "'),
    ],
)
def test_an_endless_record_is_refused(records, name, opening):
    with pytest.raises(InputError, match="limit"):
        records(f"{name}.gz", gzip.compress(opening.encode() + b"x" * 2 * MAX_RECORD_CHARS, 1))


def test_packed_files_cannot_expand_without_end(records):
    with pytest.raises(InputError, match="times its size"):
        records("t.jsonl.gz", gzip.compress(b'{"title": "a"}\n' + (b" " * 2**20 + b"\n") * 10) * 20)
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(100):
            part.write(bytes(2**20))
    with pytest.raises(InputError, match="times its size"):
        records("t.xlsx", packed.getvalue())


@pytest.mark.parametrize("body", [ARTICLE, RDF_XML], ids=["xml", "rdf"])
def test_xml_entities_neither_multiply_nor_read_files(records, write, body):
    other = write("other.txt", "private words")
    [record] = records("t.xml", '<!DOCTYPE x [<!ENTITY e "Knots">]>' + body.format("&e;"))
    assert record.document.title == "Knots"
    for declarations in (NESTED, f'<!ENTITY e9 SYSTEM "{other.as_uri()}">'):
        with pytest.raises(InputError, match=r"(?i)entity") as error:
            records("t.xml", f"<!DOCTYPE x [{declarations}]>" + body.format("&e9;"))
        assert "private words" not in str(error.value)


def test_tex_macros_cannot_multiply(records):
    with pytest.raises(InputError, match="limit"):
        records("t.tex", r"\def\a{" + r"\a " * 500 + r"}\title{\a}")


def test_the_hot_paths_import_no_slow_library(write):
    files = write("t.csv", "title,msc\na,05C10\n"), write("t.jsonl", '{"title": "a"}')
    script = (
        "import sys; from loaders.schemes import read_codes; from loaders.readers import read_documents\n"
        "assert all(list(read_documents(file)) for file in sys.argv[1:])\n"
        "print(*{'pandas', 'rdflib', 'pyarrow', 'lxml', 'numpy', 'pyoxigraph'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script, *files], capture_output=True, check=True).stdout.strip() == b""


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.text("[]'\",\\ ;05C1ux"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["code", "x"]), inner),
    max_leaves=5,
)
KEYS = st.sampled_from([*DOCUMENT_FIELDS, "editorial_contributions"])


@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=4), max_size=3))
def test_every_mapping_gets_exactly_one_answer(rows):
    assert [record.line for record in read_mappings(rows)] == list(range(1, len(rows) + 1))
