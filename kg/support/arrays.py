"""Dataclasses of arrays as folders of `.npy` files: plain data that is mapped into memory, never a pickle."""

from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

T = TypeVar("T")


def save_arrays(folder: Path, bundle: Any) -> None:
    folder.mkdir(parents=True)
    for field in fields(bundle):
        value = getattr(bundle, field.name)
        if field.type is csr_array:
            for part in ("data", "indices", "indptr", "shape"):
                np.save(folder / f"{field.name}.{part}.npy", getattr(value, part), allow_pickle=False)
        else:
            np.save(folder / f"{field.name}.npy", value, allow_pickle=False)


def map_arrays(folder: Path, kind: type[T]) -> T:
    def mapped(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    def matrix(name: str) -> csr_array:
        parts = tuple(mapped(f"{name}.{part}") for part in ("data", "indices", "indptr"))
        return csr_array(parts, tuple(mapped(f"{name}.shape").tolist()))

    members = fields(kind)  # type: ignore[arg-type]
    return kind(**{field.name: (matrix if field.type is csr_array else mapped)(field.name) for field in members})
