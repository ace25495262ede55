"""RVL, the quick lossless depth code of `compressedDepth` (Wilson, 2017).

It is a series of numbers, three bits to a nibble: a count of zeros, a count of values, and then
each value's zigzag difference from the last.
"""

import numpy as np

from mmec.errors import InputError
from mmec.geometry import Array

_DAMAGED = "The RVL depth is damaged."


def decode_rvl(data: Array, pixels: int) -> Array:
    """That many 16-bit values, from the bytes that follow the width and the height."""
    numbers = _numbers(data)
    heads, at, filled = [], 0, 0
    while filled < pixels:
        if at + 2 > len(numbers):
            raise InputError(_DAMAGED)
        heads += [at, at + 1]
        zeros, values = numbers.item(at), numbers.item(at + 1)
        at, filled = at + 2 + values, filled + zeros + values
        if not zeros + values:
            raise InputError(_DAMAGED)
    if filled > pixels or at > len(numbers):
        raise InputError(_DAMAGED)
    zigzag = np.delete(numbers[:at], heads)
    depth = np.zeros(pixels, np.uint16)
    known = np.repeat(np.arange(len(heads)) % 2 == 1, numbers[heads])
    depth[known] = np.cumsum(zigzag >> 1 ^ -(zigzag & 1))
    return depth


def _numbers(data: Array) -> Array:
    """Nibbles run from the top of each little-endian word, and a number's last has no high bit."""
    ordered = data[: len(data) // 4 * 4].reshape(-1, 4)[:, ::-1].ravel()
    nibbles = np.column_stack([ordered >> 4, ordered & 15]).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    if lengths.max(initial=0) > 10:
        raise InputError(_DAMAGED)
    numbers = nibbles[ends].astype(np.int32)
    longer = np.flatnonzero(lengths > 1)
    for back in range(1, 10):
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
        longer = longer[lengths[longer] > back + 1]
    return numbers
