"""A store with far more views than anyone would teach."""

import numpy as np

from mmec.geometry import Array
from mmec.memory.index import blob
from mmec.memory.looks import UNKNOWN_SIZE_PX
from mmec.memory.memory import Memory

VIEWS = 10_000
_FIRST_ID = 100


def crowd(memory: Memory, real: Array, crop: bytes = b"") -> None:
    """Add `VIEWS` objects, called "other100" and so on. Each is a noisy mixture of `real` looks."""
    random = np.random.default_rng(0)
    looks = real[random.integers(len(real), size=(2, VIEWS)), :-1].sum(axis=0)
    looks += random.normal(0, 0.02, looks.shape)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True)
    looks = np.column_stack([looks, np.full(VIEWS, UNKNOWN_SIZE_PX)])
    with memory.store.writing() as db:
        for owner, look in enumerate(looks, _FIRST_ID):
            name = f"other{owner}"
            db.execute("INSERT INTO objects VALUES (?)", (owner,))
            db.execute("INSERT INTO names VALUES (?, ?, ?, 0, 0)", (name, owner, name))
            row = owner, memory.encoder.model, blob(look), crop
            db.execute("INSERT INTO views VALUES (NULL, ?, ?, ?, ?)", row)
