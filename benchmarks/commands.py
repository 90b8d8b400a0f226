"""Time every command and route on graphs of different sizes, with a column for each graph.

    python benchmarks/commands.py GRAPH... [--skip export link seed]

Everything runs on a copy made of hard links, so no graph is changed, and Wikidata is the dump in `../shared`. Files
are in the page cache only as far as earlier work left them there. `benchmarks/speed.py` times the load.
"""

import argparse
import gzip
import json
import os
import sys
import time
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pages
from harness.measuring import MATHKG, linked_copy, run
from harness.tables import print_table

from kg.storage.folder import GraphFolder

DATA = Path(__file__).resolve().parents[2] / "shared/data"
DUMP = DATA / "wikidata/entities.json.gz"
DOCUMENTS, EXPLAINED = 1000, 100
WHOLE_GRAPH_JOBS = ("export", "link", "seed")
COUNT_CLASSES = "SELECT (COUNT(*) AS ?classes) { ?class a skos:Concept }"


def commands(graph: Path, source: Path, title: str) -> dict[str, list[Any]]:
    """Each job's arguments. What they write goes beside the graph."""
    scratch = graph.parent
    many, few, keywords = scratch / "many.jsonl", scratch / "few.jsonl", scratch / "keywords.txt"
    for path, count in ((many, DOCUMENTS), (few, EXPLAINED)):
        with gzip.open(source) as lines:
            path.write_bytes(b"".join(islice(lines, count)))
    keywords.write_text("black hole\npath integral\n")
    predict, evaluate = ["predict", graph, "--input"], ["evaluate", graph, many, "--keep-seen"]
    return {
        "stats": ["stats", graph],
        "query": ["query", graph, COUNT_CLASSES],
        "predict a title": ["predict", graph, "--title", title],
        f"predict {DOCUMENTS:,} as jsonl": [*predict, many, "--format", "jsonl"],
        f"predict {DOCUMENTS:,} as csv": [*predict, many, "--format", "csv"],
        f"predict {EXPLAINED} as a table": [*predict, few],
        f"predict {EXPLAINED} as jsonl, explained": [*predict, few, "--format", "jsonl", "--explain"],
        f"predict {EXPLAINED} as jsonl, by SPARQL": [*predict, few, "--format", "jsonl", "--engine", "sparql"],
        f"evaluate {DOCUMENTS:,}": evaluate,
        f"evaluate {DOCUMENTS:,} with a report": [*evaluate, "--report", scratch / "report"],
        "export": ["export", graph, scratch / "export.nt.gz"],
        "link two keywords": ["link", graph, "--source", DUMP, "--keywords", keywords],
        "link": ["link", graph, "--source", DUMP],
        "seed": ["seed", graph, "--source", DUMP, "--out", scratch / "seed"],
    }


def routes(graph: Path, documents: list[dict[str, Any]]) -> Iterator[tuple[str, str, list[Any]]]:
    """The routes that are no pages, as `pages.visits` gives those. A second visit brings new documents."""
    with GraphFolder(graph).open() as generation:
        code = generation.codes[int(generation.counts.class_documents.argmax())]
        (term,) = generation.vocabulary.at([int(generation.counts.term_documents.argmax())])
        term_iri = generation.iris.term(term.path)
    fresh = ({name: one[name] for name in ("title", "abstract", "keywords", "references")} for one in documents[::-1])
    for path in ("api/predict", "api/explain"):
        yield path, path, [next(fresh), next(fresh)]
    yield "api/predict-batch of 32", "api/predict-batch", [{"documents": list(islice(fresh, 32))} for _ in range(2)]
    texts = [{"text": f"{one['title']}. {one['abstract']}"} for one in islice(fresh, 64)]
    yield "api/keywords", "api/keywords", texts[:2]
    batches = [{"documents": texts[:32]}, {"documents": texts[32:]}]
    yield "Annif's suggest-batch of 32", "v1/projects/mathkg/suggest-batch", batches
    text = {"text": documents[0]["title"] or term.label}
    gets: dict[str, dict[str, str]] = {
        "api/term-classes": {"term": term_iri},
        "api/class-terms": {"code": code},
        "api/search": {"q": "co"},
        "predict_text_mscs": text,
        "predict_keyword_mscs": {"keywords": "black hole,path integral"},
        "predict_text_keywords_qids": text,
        "predict_text_keywords_augmented": text,
        "predict_linked_text_keywords": text,
        "reconcile": {"queries": json.dumps({"q": {"query": "black holes"}})},
        "reconcile/suggest/entity": {"prefix": "black"},
        "reconcile/preview": {"id": code},
        "sparql": {"query": COUNT_CLASSES},
        **{path: {} for path in ("healthz", "openapi.json", "v1/projects", "v1/vocabs", "linkset.nt")},
        **{path: {"format": "ttl"} for path in ("scheme", "dataset", "linkset", "shapes")},
    }
    for path, parameters in gets.items():
        yield path, f"{path}?{urlencode(parameters)}", [None, None]
    yield "the largest class as Turtle", f"class/{code}?format=ttl", [None, None]
    yield "the commonest term as Turtle", f"term/{term.path}?format=ttl", [None, None]


def measure(graph: Path, source: Path, skipped: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Each figure's table, row and text. The server comes last, so that it has the links."""
    paths, documents = pages.subjects(graph, DOCUMENTS)
    with GraphFolder(graph).open() as generation:
        if not any(generation.manifest.citations):
            print(f"{graph.name} was loaded without --cite, which `seed` needs", file=sys.stderr)
            skipped = [*skipped, "seed"]
    with linked_copy(graph) as copy:
        os.environ["XDG_CACHE_HOME"] = str(copy.parent / "cache")
        for name, arguments in commands(copy, source, "The entropy of a black hole").items():
            if name not in skipped:
                seconds, gigabytes = run(*MATHKG, *arguments)
                (copy.parent / "export.nt.gz").unlink(missing_ok=True)
                yield "Commands", name, f"{seconds:.2f} s, {gigabytes:.2f} GB"
        start = time.perf_counter()
        with pages.serving(copy) as (url, session):
            yield "Commands", "serve, until it answers", f"{time.perf_counter() - start:.2f} s"
            for accepted, visits in (
                ("*/*", routes(copy, documents)),
                ("text/html", pages.visits(url, session, paths, documents)),
            ):
                session.headers["Accept"] = accepted
                for name, path, bodies in visits:
                    cold, warm = (pages.timed(session, url + path, body) for body in bodies[:2])
                    # After a comma, a page's name holds what differs between graphs.
                    yield "Routes: first and second visit, ms", name.partition(", ")[0], f"{cold:,.0f} / {warm:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", metavar="GRAPH", nargs="+", type=Path)
    parser.add_argument(
        "--skip", nargs="+", choices=WHOLE_GRAPH_JOBS, default=(), help="jobs that read the whole graph"
    )
    parser.add_argument(
        "--documents", type=Path, default=DATA / "arxiv/dev.jsonl.gz", help="gzipped JSON Lines, with classes"
    )
    arguments = parser.parse_args()
    tables: dict[str, dict[str, dict[Path, str]]] = {}
    for graph in arguments.graphs:
        for table, name, figure in measure(graph, arguments.documents, arguments.skip):
            print(f"{graph.name}: {name}: {figure}", file=sys.stderr)
            tables.setdefault(table, {}).setdefault(name, {})[graph] = figure
    for title, table in tables.items():
        rows = ([name, *(figures.get(graph, "–") for graph in arguments.graphs)] for name, figures in table.items())
        print_table(title, ["job", *(graph.name for graph in arguments.graphs)], rows)


if __name__ == "__main__":
    main()
