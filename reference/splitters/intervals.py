"""Bootstrap intervals, and Markdown tables."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

ROUNDS = 1000


def interval(groups: Sequence[int], measure: Callable[[list[NDArray[np.int64]]], float]) -> str:
    """A measure and its 95% interval, from drawing anew within each group of these sizes."""
    random = np.random.default_rng(0)
    draws = [measure([random.integers(size, size=size) for size in groups]) for _ in range(ROUNDS)]
    low, high = np.percentile(draws, [2.5, 97.5])
    return f"{measure([np.arange(size) for size in groups]):+.1f} ({low:+.1f} to {high:+.1f})"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print(
        f"### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True
    )
