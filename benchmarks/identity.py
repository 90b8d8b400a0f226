"""Count the pairs of different papers that would be taken for one work if they had one id.

Each paper also meets retyped copies of itself, which should be taken for it.
"""

import argparse
import random
import runpy
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness.tables import print_table
from scipy.sparse import csr_array, triu

from kg.documents import Document
from kg.text.tex import with_unicode_letters
from loaders.intake import identity
from loaders.readers import Accepted, read_documents

Rule = Callable[[Document, Document], bool]

LEAST_TITLE_LIKENESS = 0.5
RARE_WORDS, RARE_WORDS_SHARED = 12, 4
RETYPED = 5000
ROWS_AT_ONCE = 1000


def word_matrix(texts: Sequence[str]) -> csr_array:
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(word, len(numbers)) for word in sorted(identity.words(text))] for text in texts]
    columns, starts = np.array([n for row in rows for n in row], np.int32), np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns), np.int16), columns, starts), (len(rows), len(numbers)))


def rarest(matrix: csr_array) -> csr_array:
    """Each row with only its rarest words that another row has."""
    counts = np.bincount(matrix.indices)[matrix.indices]
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    order = np.lexsort((np.where(counts > 1, counts, len(counts)), rows))
    kept = order[np.arange(len(order)) - matrix.indptr[rows] < RARE_WORDS]
    return csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)


def overlapping(matrix: csr_array, share: float, least: int) -> Iterator[tuple[int, int]]:
    """The pairs of rows with `least` words in common, and a Dice coefficient of `share`."""
    sizes, transposed = np.diff(matrix.indptr), matrix.T.tocsr()
    for start in range(0, matrix.shape[0], ROWS_AT_ONCE):
        shared = triu(matrix[start : start + ROWS_AT_ONCE] @ transposed, start + 1)
        first, second = shared.row + start, shared.col
        enough = (shared.data >= least) & (2 * shared.data >= share * (sizes[first] + sizes[second]))
        yield from zip(first[enough].tolist(), second[enough].tolist(), strict=True)


def candidates(papers: Sequence[Document]) -> list[tuple[Document, Document]]:
    pairs = {
        *overlapping(word_matrix([paper.title for paper in papers]), LEAST_TITLE_LIKENESS, 1),
        *overlapping(rarest(word_matrix([paper.abstract for paper in papers])), 0, RARE_WORDS_SHARED),
    }
    return [(papers[first], papers[second]) for first, second in sorted(pairs)]


def retyped(title: str, draw: random.Random) -> dict[str, str]:
    plain = unicodedata.normalize("NFKD", with_unicode_letters(title))
    copies = {
        "capitals and a full stop": title.title() + "." if "\\" not in title else title + ".",
        "no accents or hyphens": "".join(c for c in plain if not unicodedata.combining(c)).replace("-", " "),
    }
    if long_words := [word for word in title.split() if len(word) > 6 and word.isalpha()]:
        word = draw.choice(long_words)
        at = draw.randrange(1, len(word))
        copies["a letter left out"] = title.replace(word, word[:at] + word[at + 1 :], 1)
    return copies


def merged_pairs(rule: Rule, pairs: Sequence[tuple[Document, Document]], abstracts: bool, show: bool) -> list[int]:
    """Those with different titles, and those with one title, which may be one paper submitted twice."""
    counts = [0, 0]
    for one, other in pairs:
        if rule(*(paper if abstracts else replace(paper, abstract="") for paper in (one, other))):
            left, right = ("".join(filter(str.isalnum, paper.title.casefold())) for paper in (one, other))
            counts[left == right] += 1
            if show and left != right:
                print(f"{one.title}\t{other.title}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path, help="a corpus in which each id is another paper")
    parser.add_argument(
        "--rule", type=Path, default=identity.__file__, help="another version of loaders/intake/identity.py"
    )
    parser.add_argument("--show", action="store_true", help="print the merged pairs whose titles differ")
    arguments = parser.parse_args()
    rule: Rule = runpy.run_path(str(arguments.rule))["same_work"]
    records = (record.document for record in read_documents(arguments.papers) if isinstance(record, Accepted))
    papers = [replace(paper, id="1", doi=None) for paper in records]
    pairs = candidates(papers)
    print_table(
        "Pairs of papers taken for one work",
        ["records", "titles differ", "one title"],
        [[name, *merged_pairs(rule, pairs, name != "titles", arguments.show)] for name in ("titles", "with abstracts")],
        f"Of {len(papers):,} papers, the {len(pairs):,} pairs were tried that share half of their titles' words, "
        f"or {RARE_WORDS_SHARED} of their abstracts' {RARE_WORDS} rarest.",
    )
    draw, found = random.Random(0), dict[str, list[bool]]()
    for paper in draw.sample(papers, min(RETYPED, len(papers))):
        for kind, title in retyped(paper.title, draw).items():
            found.setdefault(kind, []).append(rule(paper, Document("1", title, classes=paper.classes)))
    rows = [[kind, len(results), f"{np.mean(results):.1%}"] for kind, results in found.items()]
    print_table("Retyped titles, with no abstract", ["change", "papers", "recognised"], rows)


if __name__ == "__main__":
    main()
