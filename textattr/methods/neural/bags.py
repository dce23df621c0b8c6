"""A sparse matrix as a torch layer."""

from contextlib import nullcontext
from typing import Any

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from textattr.methods.neural.training import device, tensor, threads
from textattr.threads import THREADS

_MOST_FOR_ONE_THREAD = 2_000_000


class Bags:
    """`bags(table)` is `matrix @ table`: each row's weighted sum of rows of the table.

    The backward pass is an embedding bag too, of the transpose. That is many times faster than
    torch's own, which sorts the indices at every step, and it needs no atomic sums on a GPU.
    """

    def __init__(self, matrix: sparse.sparray) -> None:
        self._forward, self._backward = _parts(matrix.tocsr()), _parts(matrix.T.tocsr())

    def __call__(self, table: Tensor) -> Tensor:
        return _Product.apply(table, self._forward, self._backward)


_Parts = tuple[Tensor, Tensor, Tensor | None]


def _parts(matrix: sparse.csr_array) -> _Parts:
    values = None if (matrix.data == 1).all() else tensor(matrix.data)
    indices = torch.as_tensor(matrix.indices, dtype=torch.int32, device=device())
    return indices, tensor(matrix.indptr, torch.int32), values


def _multiply(parts: _Parts, table: Tensor) -> Tensor:
    indices, offsets, values = parts
    # One thread sums each bag, so the number of threads changes no digit.
    with threads(THREADS) if len(indices) > _MOST_FOR_ONE_THREAD else nullcontext():
        return embedding_bag(
            indices,
            table.detach().contiguous(),
            offsets,
            mode="sum",
            per_sample_weights=values,
            include_last_offset=True,
        )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, forward: _Parts, backward: _Parts) -> Tensor:
        ctx.transpose = backward
        return _multiply(forward, table)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _multiply(ctx.transpose, gradient), None, None
