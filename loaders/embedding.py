"""A low-rank softmax model of classes given terms. Unlike counts, it shares what it learns between related classes."""

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from kg.sparse import keeping, rows_of, with_values

DIMENSIONS = 128
MOST_TERMS = 400_000
_BATCH = 512
_SAMPLED_CLASSES = 1500
_MOST_PASSES = 8
_TERM_RATE, _CLASS_RATE = 0.12, 0.03
_DROPOUT = 0.1


def learn_embeddings(
    strengths: csr_array, labels: csr_array, captions: csr_array
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each term's row, the term embeddings, the class embeddings and the class biases; by Adagrad, from a fixed seed."""
    random = np.random.default_rng(0)
    class_count = labels.shape[1]
    examples = vstack([strengths, captions], format="csr")
    targets = vstack([labels, eye_array(class_count, dtype=np.float32, format="csr")], format="csr")
    usable = np.flatnonzero((np.diff(examples.indptr) > 0) & (np.diff(targets.indptr) > 0))
    class_sizes = np.bincount(targets.indices, minlength=class_count)
    label_counts = np.diff(targets.indptr)
    targets = with_values(targets, (label_counts.repeat(label_counts) ** -0.7).astype(np.float32))

    uses = np.bincount(examples.indices, minlength=examples.shape[1])
    embedded = np.sort(np.argsort(-uses, kind="stable")[: min(MOST_TERMS, np.count_nonzero(uses))])
    term_rows = np.zeros(len(uses), np.int32)
    term_rows[embedded] = np.arange(1, len(embedded) + 1)
    terms = np.zeros((len(embedded) + 1, DIMENSIONS), np.float32)
    classes = (0.1 * random.standard_normal((class_count, DIMENSIONS))).astype(np.float32)
    biases = np.log(class_sizes / class_sizes.sum()).astype(np.float32)
    term_history, class_history = np.full(len(terms), 3e-3, np.float32), np.full(class_count, 1e-3, np.float32)

    # Each step sees the batch's own classes and a sample of the rest, and corrects for the chance of being seen.
    sampling = np.minimum(1, class_sizes / class_sizes.sum() * _SAMPLED_CLASSES)
    chance = 1 - (1 - sampling) * np.exp(-class_sizes * _BATCH / max(len(usable), 1))
    corrected_biases = (biases - np.log(chance)).astype(np.float32)
    seen = min(_MOST_PASSES * len(usable), 300_000 + len(usable))
    order = np.concatenate([random.permutation(usable) for _ in range(_MOST_PASSES)])[:seen]
    for start in range(0, seen, _BATCH):
        pace = min(1, 2 * (1 - start / seen) + 0.02)
        batch, wanted = examples[order[start : start + _BATCH]], targets[order[start : start + _BATCH]]
        batch = keeping(batch, (random.random(batch.nnz, np.float32) > _DROPOUT) & (term_rows[batch.indices] > 0))
        rows, columns = np.unique(term_rows[batch.indices], return_inverse=True)
        values = batch.data / np.float32(1 - _DROPOUT)
        batch = csr_array((values, columns.astype(np.int32), batch.indptr), (batch.shape[0], len(rows)))
        chosen = random.random(class_count) < sampling
        chosen[wanted.indices] = True
        rivals = np.flatnonzero(chosen)

        batch_terms, batch_classes = terms[rows], classes[rivals]
        hidden = batch @ batch_terms
        errors = hidden @ batch_classes.T
        errors += corrected_biases[rivals]
        errors -= errors.max(1, keepdims=True)
        np.exp(errors, out=errors)
        errors *= (wanted.sum(axis=1) / errors.sum(1))[:, None]
        errors[rows_of(wanted), np.searchsorted(rivals, wanted.indices)] -= wanted.data
        term_gradients = batch.T.tocsr() @ (errors @ batch_classes)
        terms[rows] = _stepped(batch_terms, term_gradients, term_history, rows, _TERM_RATE * pace)
        classes[rivals] = _stepped(batch_classes, errors.T @ hidden, class_history, rivals, _CLASS_RATE * pace)
    return term_rows, terms, classes, biases


def _stepped(
    values: np.ndarray, gradients: np.ndarray, history: np.ndarray, rows: np.ndarray, rate: float
) -> np.ndarray:
    history[rows] += np.vecdot(gradients, gradients) / DIMENSIONS
    gradients *= (rate / np.sqrt(history[rows]))[:, None]
    values -= gradients
    return values
