"""Makes `format-1.tar.xz`: a small graph with people's work in it, as commit 2ed8c0c writes it.

    git worktree add ../released 2ed8c0c
    PYTHONPATH=../released python tests/upgrades/make_released_graph.py

The imports are that commit's. `facts.json` in the archive is what that commit itself read from the graph.
"""

import json
import os
import tarfile
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from kg.reviews import Arrival, Queue, queues
from wikidata_seed.link_review import correct_link

import mathkg
from kg.documents import Document

ARCHIVE = Path(__file__).resolve().with_name("format-1.tar.xz")
SAMPLE = Path(mathkg.__file__).parent / "sample"
SECRET = "Zyzzyva quokkas juggle vermilion abacuses."
ABSTRACT_LENGTH = 120
"""Every word makes the archive larger."""
ITEMS = {589: "black hole", 11452: "general relativity"}


def sample(name):
    return list(map(json.loads, (SAMPLE / f"{name}.jsonl").read_text().splitlines()))


def written(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def scheme_of(records):
    header, *rows = (SAMPLE / "classes.tsv").read_text().splitlines(keepends=True)
    used = tuple(code for record in records for code in record["classes"])
    Path("classes.tsv").write_text(header + "".join(row for row in rows if row.startswith(used)))
    return "classes.tsv"


def paper(record):
    return Document(
        record["id"], record["title"], record.get("abstract", "")[:ABSTRACT_LENGTH], tuple(record.get("keywords", ()))
    )


def queue_of(graph, file, records, code, passing=0, **options):
    """Their places follow their order, and the last `passing` pass unseen."""
    seen = len(records) - passing
    arrivals = [Arrival(at, at + 1, code, 0.5 + at / 20, at >= seen) for at in range(len(records))]
    return Queue.create(graph.folder, file, list(zip(map(paper, records), arrivals, strict=True)), [], **options)


def confirm(queue, place, code):
    queue.decide(place, "accept", code)
    queue.decide(place, "confirm")


def entity(number, label):
    names = {"en": {"language": "en", "value": label}}
    article = {"enwiki": {"site": "enwiki", "title": label.capitalize()}}
    return {"type": "item", "id": f"Q{number}", "labels": names, "claims": {}, "sitelinks": article}


def make_graph():
    graph, documents, new = mathkg.Graph("graph"), sample("documents"), sample("unclassified")
    on_holes = [one for one in documents if "83C57" in one["classes"]][:5]
    records = [one | {"keywords": ["black hole", "general relativity"]} for one in on_holes] + documents[::150]
    records = [one | {"abstract": "", "references": []} for one in records]
    code, other_code = records[0]["classes"][0], records[-1]["classes"][0]
    records[-1] |= {"abstract": SECRET}
    unusable = [{"id": "no-class", "title": "No class", "abstract": SECRET}, asdict(paper(new[1]))]
    file = written("under-embargo.jsonl", [*records[1:], *unusable])
    graph.load(file, scheme=scheme_of(records), cite="https://example.org/first")

    open_queue = queue_of(graph, "spring.jsonl", [*new[:6], records[2], *new[6:8]], code, passing=2, precision=0.9)
    confidential = queue_of(graph, "referees.jsonl", [*new[8:10], new[1]], code, confidential=True)
    for queue, place in ((open_queue, 1), (open_queue, 2), (confidential, 1)):
        confirm(queue, place, code)
    confirm(open_queue, 7, other_code)  # It covers a document from a file.
    open_queue.decide(3, "reject", code)
    time.sleep(1)
    graph.load()
    graph.remove(new[1]["id"])

    dump = "[\n" + ",\n".join(json.dumps(entity(*item)) for item in ITEMS.items()) + "\n]\n"
    Path("entities.json").write_text(dump)
    Path("corrections.csv").write_text("keyword,qid\nblack hole,Q589\nentropy,none\n")
    graph.link("entities.json", corrections="corrections.csv")
    graph.seed("batches", "entities.json", min_documents=2, min_share=0.05)
    graph.seed("batches", submitted=next(Path("batches").glob("*.qs")))
    time.sleep(1)
    graph.load(written("late.jsonl", records[:1]), cite="Q1", publish_abstracts=True, refit=False)

    # These two wait for the next load.
    confirm(open_queue, 4, code)
    with graph.folder.open() as generation:
        correct_link(graph.folder, generation, "general relativity", "Q42")
        facts = {
            "documents": list(map(asdict, generation.corpus)),
            "links": list(map(asdict, generation.links)),
            "manifest": asdict(generation.manifest),
            "removed": asdict(paper(new[1])),
        }
    facts["queues"] = {
        queue.name: {
            "upload": asdict(queue.upload),
            "decisions": {place: asdict(queue.decisions[place]) for place in queue.upload.documents},
        }
        for queue in queues(graph.folder)
    }
    Path("facts.json").write_text(json.dumps(facts))


def make_graph_with_a_leak():
    """Its scheme is named after its file, and the words of a withheld abstract are public."""
    records = [
        {"id": f"{at}", "title": one["title"], "classes": ["ab"[at % 2]]}
        for at, one in enumerate(sample("documents")[:2])
    ]
    records[0] |= {"abstract": SECRET}
    Path("board-only.tsv").write_text("code\tlabel\na\tFirst\nb\tSecond\n")
    mathkg.Graph("plain").load(written("plain.jsonl", records), scheme="board-only.tsv")


def anonymous(member):
    """The store's log names the machine, and nothing reads it."""
    if Path(member.name).name.startswith("LOG"):
        return None
    return member.replace(deep=False, uid=0, gid=0, uname="", gname="")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.umask(0o022)
        make_graph()
        make_graph_with_a_leak()
        with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
            for name in ("graph", "plain", "facts.json"):
                archive.add(name, filter=anonymous)
