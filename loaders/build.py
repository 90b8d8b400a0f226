"""Building all of a generation from its inputs."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from kg.arrays import map_arrays, save_arrays
from kg.corpus import Corpus
from kg.errors import InputError
from kg.index import Counts, Edges
from kg.iris import Iris, segment
from kg.layout import Layout
from kg.links import Links
from kg.manifest import Manifest
from kg.progress import Progress
from kg.schemes import Scheme
from kg.terms import Kind, kinds_of
from kg.vocabulary import Vocabulary
from loaders import triples
from loaders.counting import Counted, count_terms, read_labelling
from loaders.edge_triples import edge_count, edge_triples
from loaders.fitting import fit
from loaders.links import linked_terms
from loaders.naming import keyword_spellings, tally_spellings, write_vocabulary
from loaders.schemes import complete_scheme
from loaders.store import StoreWriter, pieces
from loaders.weighting import published_counts, training_set, weigh


def build(
    layout: Layout, manifest: Manifest, given: Scheme | None, progress: Progress
) -> tuple[Manifest, Counter[str]]:
    """Write the cache, the store and the manifest. Returns that, and the documents of each code that `given` lacks."""
    layout.cache.mkdir()
    corpus = Corpus(layout.documents)
    labelling = read_labelling(corpus)
    used = Counter(chain.from_iterable(labelling.classes))
    scheme = complete_scheme(given, used.keys() | labelling.cited)
    if not any(concept.assignable for concept in scheme.concepts.values()):
        raise InputError(
            "the documents have only headings as classes, such as 05Cxx, and no class that can be suggested"
        )
    # In the order of their IRIs, by which SPARQL breaks ties.
    scheme = replace(scheme, concepts={code: scheme.concepts[code] for code in sorted(scheme.concepts, key=segment)})
    layout.classes.write_bytes(scheme.to_json())
    writer = StoreWriter(layout.store, layout.scratch)
    # One thread for each job gives the same sums on any machine, and leaves a core to the store.
    with threadpool_limits(1), ThreadPoolExecutor(1) as background:
        counted, partitions = count_terms(layout, labelling, scheme, progress)
        progress("Weighing terms", 0, None)
        spelling = background.submit(tally_spellings, partitions, counted.hashes)
        _write_edges(layout, counted, scheme)
        spellings = spelling.result()
        for folder in partitions:
            shutil.rmtree(folder)
        storing = background.submit(_write_store, writer, layout, manifest, scheme, spellings)
        try:
            del spellings, spelling
            held_out = fit(layout, corpus, counted, labelling, scheme, progress)
            del counted
            while wait([storing], 0.2).not_done:
                progress("Writing triples", writer.written, None)
            sizes = storing.result()
        finally:
            writer.cancel()
            corpus.close()
    sizes = {"documents": len(labelling.rows), "classes": len(scheme.concepts), **sizes, "held_out": held_out}
    manifest = replace(manifest, sizes=sizes)
    manifest.write(layout.manifest)
    return manifest, Counter({code: count for code, count in used.items() if not scheme.concepts[code].current})


def _write_edges(layout: Layout, counted: Counted, scheme: Scheme) -> None:
    training = training_set(counted, scheme)
    edges = weigh(counted, training, scheme)
    save_arrays(layout.arrays(Edges), edges)
    save_arrays(layout.arrays(Counts), published_counts(counted, training, edges.weights))


def _write_store(
    writer: StoreWriter, layout: Layout, manifest: Manifest, scheme: Scheme, spellings: pa.Table
) -> dict[str, int]:
    edges, counts = map_arrays(layout.arrays(Edges), Edges), map_arrays(layout.arrays(Counts), Counts)
    write_vocabulary(layout.terms, spellings, edges.hashes, counts.term_documents)
    names, vocabulary = triples.Names(Iris(manifest.base_iri)), Vocabulary(layout.terms)
    linked = linked_terms(vocabulary, Links(layout.links))
    descriptions = chain(
        triples.ontology_triples(names),
        triples.load_triples(names, manifest.loads),
        triples.scheme_triples(names, scheme, edges, counts),
        triples.document_triples(names, Corpus(layout.documents), scheme),
        triples.term_triples(names, vocabulary, keyword_spellings(spellings, edges.hashes), edges, counts),
        triples.link_triples(names, linked),
    )
    written = writer.write(
        chain(pieces(descriptions), edge_triples(names, vocabulary, list(scheme.concepts), edges, counts))
    )
    vocabulary.close()
    return {
        "terms": len(edges.hashes),
        "keywords": int(np.count_nonzero(kinds_of(edges.hashes) == Kind.KEYWORD)),
        "cooccurrences": edge_count(edges, counts),
        "links": len(linked),
        "triples": written,
    }
