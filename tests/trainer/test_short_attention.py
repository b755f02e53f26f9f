from functools import partial
from random import Random

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from trainer.fast.attention import _reach
from trainer.fast.short_attention import Layout, ShortAttention


@pytest.mark.parametrize("size", [1, 12], ids=["usual scores", "scores past the range of exp"])
@pytest.mark.parametrize(("causal", "window"), [(False, None), (True, None), (False, 3), (True, 5)])
@pytest.mark.parametrize("seed", range(3))
def test_short_attention_gives_the_stock_outputs_and_gradients(seed, causal, window, size):
    random, values = Random(seed), torch.Generator().manual_seed(seed)
    lengths = [1, 16, 17, *(random.randint(1, 70) for _ in range(5))]
    query, key, value, gradient = (torch.randn(sum(lengths), 3, 8, generator=values).double() for _ in range(4))
    inputs = [each.requires_grad_() for each in (size * query, size * key, value)]
    reach = partial(_reach, causal=causal, window=window, device=query.device)

    found = ShortAttention.apply(*inputs, Layout(lengths, 3, query.dtype), 0.4, reach)
    passages = zip(*(each.transpose(0, 1).split(lengths, 1) for each in inputs), strict=True)
    alone = [scaled_dot_product_attention(q, k, v, reach(q.shape[1]), scale=0.4) for q, k, v in passages]
    expected = torch.cat(alone, 1).transpose(0, 1)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(each, inputs, gradient) for each in (found, expected)))
