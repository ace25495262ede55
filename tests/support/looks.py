"""An encoder with no network, for tests of the store: a crop is its own look, as text."""

import numpy as np


def crop(thing, view=0, like=None):
    """Views of one `thing` are 0.96 alike. Other things are not, or 0.85 if `like` it."""
    return f"{thing}|{view}|{like or ''}|".encode().ljust(6000, b"#")


class TextEncoder:
    size = 512

    def __init__(self, model="text"):
        self.model = model

    def of_crops(self, crops):
        return np.array([self._look(each) for each in crops], np.float32).reshape(-1, self.size)

    def _look(self, data):
        thing, view, like, _ = data.decode().split("|")
        base = self._unit(thing)
        if like:
            base = 0.885 * self._unit(like) + 0.465 * base
        look = 0.98 * base + 0.2 * self._unit(thing + view)
        return look / np.linalg.norm(look)

    def _unit(self, seed):
        vector = np.random.default_rng(list((self.model + seed).encode())).normal(size=self.size)
        return vector / np.linalg.norm(vector)
