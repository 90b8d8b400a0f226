"""Barthel et al.'s baselines (2013) from scikit-learn: a classifier at each node of a three-level hierarchy.

Their lower levels were given the true parent. Here a class's score is the product of the scores along its path.
"""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sklearn
from scipy.sparse import csr_matrix
from scoring.bench import Record
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import chi2
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

WORDS = 50_000
BEAM = 10
NODE_DOCUMENTS = {"svm": 60_000, "bayes": None, "tree": 10_000}
TREE_WORDS, TREE_DEPTH = 1000, 100
LIMITS = (
    f"tf-idf of the {WORDS:,} commonest unstemmed words and cited codes; the {BEAM} best nodes of a level are "
    f"followed down; at each node the SVM learns from at most {NODE_DOCUMENTS['svm']:,} documents, and the tree "
    f"(CART) from {NODE_DOCUMENTS['tree']:,}, with {TREE_WORDS:,} words chosen by chi-squared and a depth of "
    f"{TREE_DEPTH}; one setting serves all corpora, and none reads captions"
)

Path = tuple[str, str, str]
"""A code's top-level node, its second-level node, and the code."""


def _svm(train: csr_matrix, labels: csr_matrix, test: csr_matrix) -> np.ndarray:
    margins = np.ones((test.shape[0], labels.shape[1]))
    for child, wanted in enumerate(labels.T.toarray()):
        if not wanted.all():
            model = LinearSVC(dual=True, tol=0.1, max_iter=20, random_state=0).fit(train, wanted)
            margins[:, child] = test @ model.coef_[0] + model.intercept_[0]
    # The squared hinge loss read as a likelihood, as Omikuji does.
    return np.exp(-np.square(np.maximum(1 - margins, 0)))


def _bayes(train: csr_matrix, labels: csr_matrix, test: csr_matrix) -> np.ndarray:
    documents, children = labels.nonzero()
    return MultinomialNB(alpha=0.02).fit(train[documents], children).predict_proba(test)


def _tree(train: csr_matrix, labels: csr_matrix, test: csr_matrix) -> np.ndarray:
    documents, children = labels.nonzero()
    words = np.argsort(-np.nan_to_num(chi2(train[documents], children)[0]), kind="stable")[:TREE_WORDS]
    model = DecisionTreeClassifier(max_depth=TREE_DEPTH, min_samples_leaf=5, random_state=0)
    shares = model.fit(train[:, words][documents], children).predict_proba(test[:, words])
    # A leaf gives most children nothing, and the commoner of those should come first.
    return shares + 0.01 * np.bincount(children) / len(children)


METHODS = {"svm": _svm, "bayes": _bayes, "tree": _tree}


class TopDown:
    def __init__(self, train: Sequence[Record], test: Sequence[Record], path_of: Callable[[str], Path]) -> None:
        vectorizer = TfidfVectorizer(
            max_features=WORDS, min_df=2, sublinear_tf=True, stop_words="english", token_pattern=r"\d\d-\d\d|\w\w+"
        )
        self._train = vectorizer.fit_transform(map(_text, train))
        self._test = vectorizer.transform(map(_text, test))
        self._members: dict[tuple[str, ...], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for number, document in enumerate(train):
            for path in map(path_of, document["gold"]):
                for depth, child in enumerate(path):
                    self._members[path[:depth]][child].add(number)

    def rank(self, method: str, count: int) -> list[list[str]]:
        """The `count` best codes for each test document."""
        nodes: list[tuple[str, ...]] = [()]
        best, scores = np.zeros((self._test.shape[0], 1), int), np.ones((self._test.shape[0], 1))
        with warnings.catch_warnings(action="ignore"), sklearn.config_context(assume_finite=True):
            for kept in (BEAM, BEAM, count):
                below: list[tuple[str, ...]] = []
                table = np.zeros((len(best), sum(len(self._members[node]) for node in nodes)), np.float32)
                for number, node in enumerate(nodes):
                    rows, places = np.nonzero((best == number) & (scores > 0))
                    if len(rows):
                        shares = self._classify(method, node, rows)
                        table[rows, len(below) : len(below) + shares.shape[1]] = shares * scores[rows, places, None]
                    below += [(*node, child) for child in self._members[node]]
                nodes, best = below, np.array([np.argsort(-row, kind="stable")[:kept].copy() for row in table])
                scores = np.take_along_axis(table, best, 1)
        return [[nodes[number][-1] for number in row[found > 0]] for row, found in zip(best, scores, strict=True)]

    def _classify(self, method: str, node: tuple[str, ...], rows: np.ndarray) -> np.ndarray:
        """The test documents `rows` by the node's children."""
        members = [np.array(sorted(numbers)) for numbers in self._members[node].values()]
        if len(members) == 1:
            return np.ones((len(rows), 1))
        documents = np.unique(np.concatenate(members))
        if (limit := NODE_DOCUMENTS[method]) and len(documents) > limit:
            drawn = np.random.default_rng(0).choice(documents, limit - len(members), replace=False)
            documents = np.union1d(drawn, [numbers[0] for numbers in members])
        labels = csr_matrix(np.array([np.isin(documents, numbers) for numbers in members]).T)
        train = self._train[documents]
        if not len(words := np.unique(train.indices)):
            return np.tile(labels.mean(0), (len(rows), 1))
        return METHODS[method](train[:, words], labels, self._test[rows][:, words])


def _text(document: dict[str, Any]) -> str:
    texts = document.get("title") or "", document.get("abstract") or ""
    return " ".join([*texts, *document.get("keywords", ()), *document.get("refs", ())])
