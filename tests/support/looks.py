"""An encoder with no network, for tests of the store: a crop is its own look, as text."""

import numpy as np


def crop(thing, view=0, like=None, alike=0.85):
    """Views of one `thing` are 0.96 alike. Other things are not, or `alike` if `like` it."""
    return f"{thing}|{view}|{like or ''}|{alike}|".encode().ljust(6000, b"#")


def knows(memory, name, thing, like=None):
    looks = memory.encoder.of_crops([crop(thing, "unseen", like)])
    return memory.recognise(name, looks)[0][0] > 0.5


class TextEncoder:
    size, size_px = 513, 30

    def __init__(self, model="text"):
        self.model = model

    def of_crops(self, crops):
        return np.array([self._look(each) for each in crops], np.float32).reshape(-1, self.size)

    def _look(self, data):
        thing, view, like, alike, _ = data.decode().split("|")
        base = self._unit(thing)
        if like:
            share = float(alike) / 0.96
            base = share * self._unit(like) + (1 - share**2) ** 0.5 * base
        look = 0.98 * base + 0.2 * self._unit(thing + view)
        parts = (look[:404], 0.8), (look[404:], 0.2)  # Features, colours, and then the size.
        return np.hstack(
            [*(v / np.linalg.norm(v) * share**0.5 for v, share in parts), self.size_px]
        )

    def _unit(self, seed):
        vector = np.random.default_rng(list((self.model + seed).encode())).normal(
            size=self.size - 1
        )
        return vector / np.linalg.norm(vector)
