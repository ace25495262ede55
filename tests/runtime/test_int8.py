import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.runtime.int8 import Int8Linear


@settings(max_examples=25)
@given(st.integers(0, 2**31), st.floats(1, 1000), st.floats(1, 30))
@torch.no_grad()
def test_neither_a_huge_token_nor_a_huge_channel_spoils_the_others(seed, token_size, channel_size):
    torch.manual_seed(seed)
    linear, spread = torch.nn.Linear(256, 64), torch.ones(256)
    spread[7] = channel_size
    tokens = 3 + torch.randn(2, 5, 256) * spread
    tokens[0, 0] *= token_size
    errors = Int8Linear(linear, torch.full((256,), 3.0), spread)(tokens) - linear(tokens)
    assert (errors.norm(dim=-1) < 0.05 * linear(tokens).norm(dim=-1)).all()
