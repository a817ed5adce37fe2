"""The field's metrics, and the named corpora.

A segmentation is the list of its segments' lengths in sentences, as in segeval. Each metric takes
one document's, or a list of them for a corpus, whose errors are then pooled as `dsgseg eval` does.
Results are from 0 to 1, where the command prints percentages.

`pk` and `windowdiff` take their window from the reference, so the wrong order would give another
number. Their arguments must therefore be named:
`pk(reference=[6, 3, 4], predicted=[4, 4, 5])`.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import _native
from ._errors import OptionError

Lengths = Sequence[int] | Sequence[Sequence[int]]


@dataclass(slots=True, kw_only=True)
class Document:
    """A text with its true segments."""

    id: str
    sentences: list[str]
    lengths: list[int]
    """Each segment's number of sentences."""
    titles: list[str]
    """Each segment's heading in lower case, if the corpus has headings."""


def load_corpus(
    name: str | os.PathLike[str],
    *,
    mirror: str | os.PathLike[str] | None = None,
    limit: int | None = None,
) -> list[Document]:
    """Reads a folder, or a corpus such as `choi` or `talks/test`, fetching it if need be."""
    return [Document(**fields) for fields in _native.load_corpus(os.fspath(name), mirror, limit)]


def pk(*, reference: Lengths, predicted: Lengths) -> float:
    """The share of windows whose two ends are wrongly joined or parted. Lower is better."""
    return _scores(reference, predicted)[0]


def windowdiff(*, reference: Lengths, predicted: Lengths) -> float:
    """The share of windows that hold the wrong number of cuts. Lower is better."""
    return _scores(reference, predicted)[1]


def boundary_similarity(reference: Lengths, predicted: Lengths) -> float:
    """Fournier's measure, which gives half credit for a near miss. Higher is better."""
    return _scores(reference, predicted)[2]


def boundary_f1(reference: Lengths, predicted: Lengths) -> float:
    """The F1 of the cuts that are exactly right. Higher is better."""
    return _scores(reference, predicted)[3]


def _scores(reference: Any, predicted: Any) -> list[float]:  # noqa: ANN401
    if len(reference) == 0 or not hasattr(reference[0], "__len__"):
        reference, predicted = [reference], [predicted]
    if len(reference) != len(predicted):
        raise OptionError(f"there are {len(reference)} references but {len(predicted)} predictions")
    try:
        return _native.scores(list(zip(reference, predicted, strict=True)))
    except OverflowError:
        raise OptionError("a segment's length is out of range") from None
