"""Attention over N×tokens×width tensors, with the parameter names of `nn.MultiheadAttention`."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

Normaliser = Callable[[Tensor], Tensor]


@cache
def position_code(side: int, width: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    """side²×width sines and cosines: half of the channels for the row, then half for the column."""
    turns = 2 * torch.pi * torch.arange(1, side + 1) / (side + 1e-6)
    angles = turns[:, None] / 10000 ** (torch.arange(width // 4) / (width // 4))
    code = torch.stack([angles.sin(), angles.cos()], -1).flatten(1)
    return torch.cat([code.repeat_interleave(side, 0), code.repeat(side, 1)], 1).to(device, dtype)


class Attention(nn.Module):
    """`normaliser` turns logits into weights along the last axis; None is the fused softmax."""

    def __init__(
        self, width: int, heads: int, normaliser: Normaliser | None = None, dropout: float = 0
    ) -> None:
        super().__init__()
        self.heads, self.normaliser, self.dropout = heads, normaliser, dropout
        self.in_proj_weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(3 * width, width)))
        self.in_proj_bias = nn.Parameter(torch.zeros(3 * width))
        self.out_proj = nn.Linear(width, width)
        # Equal query and key projections compare features from the first step on, which short training needs.
        self.in_proj_weight.data[: 2 * width] = nn.init.orthogonal_(torch.empty(width, width), 0.9).repeat(
            2, 1
        )

    def forward(self, tokens: Tensor, code: Tensor, others: Tensor, others_code: Tensor) -> Tensor:
        """Position codes go into queries and keys, never into values."""
        query, key, value = (
            functional.linear(source, weight, bias).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for source, weight, bias in zip(
                (tokens + code, others + others_code, others),
                self.in_proj_weight.chunk(3),
                self.in_proj_bias.chunk(3),
                strict=True,
            )
        )
        dropout = self.dropout if self.training else 0
        if self.normaliser is None and (
            query.is_cuda or (not self.training and query.dtype == torch.float32)
        ):
            mixed = functional.scaled_dot_product_attention(query, key, value, dropout_p=dropout)
        elif self.training:  # on a CPU the fused kernel is the slower one for gradients and in bfloat16
            mixed = self._mix(query, key, value, dropout)
        else:  # one head's logits fit in the processor's cache
            heads = zip(query.unbind(1), key.unbind(1), value.unbind(1), strict=True)
            mixed = torch.stack(
                [self._mix(q.contiguous(), k.contiguous(), v.contiguous()) for q, k, v in heads], 1
            )
        return self.out_proj(mixed.transpose(1, 2).flatten(2))

    def _mix(self, query: Tensor, key: Tensor, value: Tensor, dropout: float = 0) -> Tensor:
        logits = query * query.shape[-1] ** -0.5 @ key.mT
        weights = self.normaliser(logits) if self.normaliser else logits.softmax(-1, logits.dtype)
        return functional.dropout(weights, dropout) @ value
