"""Bare Omikuji Bonsai behind scikit-learn's vectoriser, with none of Annif's overhead. It runs in Annif's environment.

    ENVIRONMENT/bin/python benchmarks/peers/bare_omikuji.py WORK TRAIN TEST

A model that WORK holds is used again. The last line printed is JSON: the best warm rate of several ways to use the
cores, one document's median time, and the accuracy.
"""

import argparse
import json
import multiprocessing
import os
import pickle
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import omikuji
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import MultiLabelBinarizer

sys.path.append(str(Path(__file__).resolve().parents[3] / "shared/tools"))

from annif_peer import text
from score import read_corpus, score

BATCH, SINGLES, TRIAL = 64, 200, 512
DENSITY = 0.05
"""Omikuji predicts faster once the weights that are denser than this are stored in full."""

suggest: Callable[[list[str]], list[list[str]]]


def train(work: Path, corpus: Path, threads: int) -> None:
    documents = read_corpus(corpus)
    vectoriser = TfidfVectorizer(ngram_range=(1, 2), min_df=2, dtype=np.float32)
    binariser = MultiLabelBinarizer(sparse_output=True)
    features = vectoriser.fit_transform(map(text, documents))
    labels = binariser.fit_transform(document["gold"] for document in documents)
    work.mkdir(parents=True, exist_ok=True)
    with (work / "train.txt").open("wb") as file:
        file.write(b"%d %d %d\n" % (*features.shape, labels.shape[1]))
        dump_svmlight_file(features, labels, file, multilabel=True)
    settings = omikuji.Model.default_hyper_param()
    settings.cluster_balanced, settings.cluster_k, settings.max_depth = False, 100, 3
    omikuji.Model.train_on_data(str(work / "train.txt"), settings, threads).save(str(work / "model"))
    (work / "train.txt").unlink()
    (work / "vectoriser.pickle").write_bytes(pickle.dumps((vectoriser, binariser.classes_.tolist())))


def suggester(work: Path) -> Callable[[list[str]], list[list[str]]]:
    vectoriser, codes = pickle.loads((work / "vectoriser.pickle").read_bytes())
    model = omikuji.Model.load(str(work / "model"))
    model.densify_weights(DENSITY)

    def suggest(texts: list[str]) -> list[list[str]]:
        rows = vectoriser.transform(texts)
        pairs = list(zip(rows.indices.tolist(), rows.data.tolist(), strict=True))
        return [[codes[label] for label, _ in model.predict(pairs[a:b])] for a, b in pairwise(rows.indptr.tolist())]

    return suggest


def _suggest(texts: list[str]) -> list[list[str]]:
    """Forked workers inherit the model, which cannot be pickled."""
    return suggest(texts)


def rate(pool: Executor, texts: list[str]) -> tuple[float, list[list[str]]]:
    start = time.perf_counter()
    found = list(
        chain.from_iterable(pool.map(_suggest, (texts[at : at + BATCH] for at in range(0, len(texts), BATCH))))
    )
    return len(texts) / (time.perf_counter() - start), found


def test(corpus: Path) -> dict[str, object]:
    documents, cores = read_corpus(corpus), len(os.sched_getaffinity(0))
    texts, singles = list(map(text, documents)), []
    pools = {
        "processes": ProcessPoolExecutor(cores, multiprocessing.get_context("fork")),
        "threads": ThreadPoolExecutor(cores),
        "its own threads": ThreadPoolExecutor(1),
    }
    trials = {name: max(rate(pool, texts[:TRIAL])[0] for _ in range(2)) for name, pool in pools.items()}
    best = max(trials, key=trials.__getitem__)
    per_second, found = rate(pools[best], texts)
    for one in texts[:SINGLES]:
        start = time.perf_counter()
        suggest([one])
        singles.append(1000 * (time.perf_counter() - start))
    accuracy = score(documents, {document["id"]: codes for document, codes in zip(documents, found, strict=True)})
    return {"docs_per_s": round(per_second), "on": best, "p50_ms": round(statistics.median(singles), 1), **accuracy}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("work", "train", "test"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--threads", type=int, default=0, help="for training; by default one for each core")
    parser.add_argument("--train-only", action="store_true")
    arguments = parser.parse_args()
    if not (arguments.work / "vectoriser.pickle").exists():
        train(arguments.work, arguments.train, arguments.threads)
    if not arguments.train_only:
        suggest = suggester(arguments.work)
        print("\n" + json.dumps(test(arguments.test)))
