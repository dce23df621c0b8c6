"""The training loop: Adam, with progress, cancel, and one result for one seed."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from textattr.progress import Progress

PAPER_RATE, PAPER_BATCH = 1e-3, 256
_REPORTS = 50

# Gives the loss to descend, and the losses to show by name.
Objective = Callable[[], tuple[Tensor, dict[str, Tensor]]]


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tensor(values: np.ndarray, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.tensor(np.ascontiguousarray(values), dtype=dtype, device=device())


def array(values: Tensor) -> np.ndarray:
    return values.detach().cpu().numpy()


def random_parameter(rng: np.random.Generator, spread: float, *shape: int) -> nn.Parameter:
    """Drawn from the job's own generator, since threads share torch's."""
    return nn.Parameter(tensor(rng.normal(0, spread, shape)))


def weights_of(model: nn.Module) -> dict[str, np.ndarray]:
    return {name: array(value) for name, value in model.state_dict().items()}


def by_class(logits: Tensor) -> Tensor:
    """Shape (ads, classes) to (classes, ads). Copying a narrow transpose is far slower."""
    return torch.stack(logits.unbind(1))


def cross_entropy(logits: Tensor, counts: Tensor) -> Tensor:
    """Summed over ads. Both have shape (classes, ads), the layout that a CPU is quick on."""
    return -(counts * logits.contiguous().log_softmax(0)).sum()


def full_batch_steps(ads: int, fewest: int) -> int:
    """More ads mean a clearer signal and dearer steps, so they get fewer."""
    return int(np.clip(6_000_000 // ads, fewest, 300))


def paper_batches(ads: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Random batches for five passes over the ads, within bounds."""
    steps = int(np.clip(5 * ads // PAPER_BATCH, 300, 2_000))
    return [rng.choice(ads, min(PAPER_BATCH, ads), replace=False) for _ in range(steps)]


@contextmanager
def threads(count: int) -> Iterator[None]:
    """With one, sums add up in one order on any machine, and such small models lose little."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def optimise(
    model: nn.Module,
    objective: Objective,
    steps: int,
    rate: float,
    progress: Progress,
    decay: bool = True,
) -> pd.DataFrame:
    """Train, and return the named losses by step. With `decay` the rate falls to zero."""
    parameters: list[Tensor] = list(model.parameters())
    # torch.optim.Adam would import the compiler, which takes longer than the training.
    means, squares = ([torch.zeros_like(p) for p in parameters] for _ in range(2))
    counters = [torch.zeros((), device=device()) for _ in parameters]
    history = []
    with threads(1):
        for step in range(steps):
            loss, shown = objective()
            gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
            schedule = min((step + 1) / 5, 1) * math.cos(math.pi / 2 * step / steps) ** 2
            with torch.no_grad():
                adam(
                    parameters,
                    [gradient.contiguous() for gradient in gradients],
                    means,
                    squares,
                    [],
                    counters,
                    fused=True,
                    amsgrad=False,
                    beta1=0.9,
                    beta2=0.99 if decay else 0.999,
                    lr=rate * schedule if decay else rate,
                    weight_decay=0.0,
                    eps=1e-8,
                    maximize=False,
                )
            if step % max(steps // _REPORTS, 1) == 0 or step == steps - 1:
                losses = {name: value.item() for name, value in shown.items()}
                history.append({"step": step, **losses})
                progress((step + 1) / steps, "Training", losses)
    return pd.DataFrame(history)
