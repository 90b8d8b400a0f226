"""Keeping terms' links to Wikidata."""

import os
import shutil
from collections.abc import Iterable
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path

from pyoxigraph import RdfFormat, Store, parse

from kg.database import open_for_writing
from kg.errors import InputError
from kg.folder import GraphFolder
from kg.folding import keyword_key
from kg.layout import Layout
from kg.links import COLUMNS, PERSON, QID, SCHEMA, Link, Links, link_decisions
from kg.vocabulary import Term, Vocabulary
from loaders.triples import Names, link_triples, load_triples

_INSERT = "INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?, ?)"


def merge_links(path: Path, links: Iterable[Link]) -> int:
    """Write links into the table, and count those that changed. Only a person's link replaces a person's.

    A linker's link with no QID withdraws its earlier answer; a person's says that no item fits, and is kept.
    """
    changed = 0
    with closing(open_for_writing(path)) as connection:
        connection.executescript(SCHEMA)
        for link in links:
            if link.qid is not None and not QID.fullmatch(link.qid):
                raise InputError(f"{link.qid!r} is not a QID, such as Q395")
            name = keyword_key(link.keyword)
            row = connection.execute(f"SELECT {COLUMNS} FROM links WHERE name = ?", (name,)).fetchone()
            old = Link(*row) if row else None
            if old and link.qid == old.qid:
                link = replace(
                    link, item_label=link.item_label or old.item_label, wikipedia=link.wikipedia or old.wikipedia
                )
            if not name or link == old or (old and old.source == PERSON != link.source):
                continue
            if link.qid is None and link.source != PERSON:
                changed += connection.execute("DELETE FROM links WHERE name = ?", (name,)).rowcount
            else:
                connection.execute(_INSERT, (name, *astuple(link)))
                changed += 1
        connection.commit()
    return changed


def apply_link_decisions(path: Path, folder: GraphFolder) -> int:
    """Write the decisions of the graph's review log into the table, and count them.

    Each is taken in once, so that an old decision never overrules a later table of corrections.
    """
    applied = 0
    with closing(open_for_writing(path)) as connection:
        connection.executescript(SCHEMA)
        for decision in link_decisions(folder):
            if connection.execute("INSERT OR IGNORE INTO applied VALUES (?)", (decision.entry,)).rowcount:
                applied += 1
                connection.execute("DELETE FROM links WHERE name = ?", (decision.name,))
                if decision.link:
                    connection.execute(_INSERT, (decision.name, *astuple(decision.link)))
        connection.commit()
    return applied


def linked_terms(vocabulary: Vocabulary, links: Links) -> list[tuple[Term, Link]]:
    return [(term, link) for link in links if link.qid for term in vocabulary.named(link.keyword)]


def store_links(folder: GraphFolder, links: Iterable[Link] = ()) -> int:
    """Publish a generation with people's decisions and these links, and count the changes. Nothing is refitted."""
    with folder.writing() as draft:
        previous, layout = draft.require_previous(), draft.layout
        layout.inputs.mkdir()
        shutil.copyfile(previous.layout.links, layout.links)
        if not (changed := apply_link_decisions(layout.links, folder) + merge_links(layout.links, links)):
            return 0
        _share_unchanged(previous.layout, layout)
        names, manifest = Names(previous.iris), previous.manifest.after("link")
        linked = linked_terms(previous.vocabulary, Links(layout.links))
        before = set(_lines(link_triples(names, linked_terms(previous.vocabulary, previous.links))))
        after = set(_lines([*link_triples(names, linked), *load_triples(names, manifest.loads[-1:])]))
        store = Store(layout.store)
        try:
            for quad in parse("\n".join(before - after), RdfFormat.N_TRIPLES):
                store.remove(quad)
            store.load("\n".join(after - before), RdfFormat.N_TRIPLES)
            store.flush()
        finally:
            del store
        sizes = manifest.sizes | {"links": len(linked), "triples": manifest.sizes["triples"] + len(after) - len(before)}
        replace(manifest, sizes=sizes).write(layout.manifest)
        draft.publish()
    return changed


def _lines(descriptions: Iterable[str]) -> list[str]:
    return "".join(descriptions).split("\n")[:-1]


def _share_unchanged(old: Layout, new: Layout) -> None:
    """Files that are never rewritten are shared by hard links. The store may append to any file but its tables."""

    def share(source: str, target: str) -> None:
        if Path(target).exists():
            return
        if Path(source).parent == old.store and not source.endswith(".sst"):
            shutil.copyfile(source, target)
            return
        try:
            os.link(source, target)
        except OSError:
            shutil.copyfile(source, target)

    for source, target in ((old.inputs, new.inputs), (old.cache, new.cache), (old.store, new.store)):
        shutil.copytree(source, target, copy_function=share, dirs_exist_ok=True)
