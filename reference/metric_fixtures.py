"""Write the fixtures that hold crates/metrics to segeval, scikit-learn and SciPy.

Run `python reference/metric_fixtures.py`; it needs segeval, NumPy, scikit-learn and SciPy.
"""

import json
import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import segeval
from numpy.typing import NDArray
from scipy import stats
from sklearn.metrics import average_precision_score

FIXTURES = Path(__file__).parent.parent / "crates/metrics/tests/fixtures"

Lengths = list[int]
Floats = NDArray[np.float64]


@dataclass
class Corpus:
    """Two models' predictions, as [seed][document], and segeval's counts of them."""

    references: list[Lengths]
    first: list[list[Lengths]]
    second: list[list[Lengths]]

    def __post_init__(self) -> None:
        self.windows = np.array([pk_parts(each, each)[1] for each in self.references])
        self.first_errors = self.errors(self.first)
        self.second_errors = self.errors(self.second)

    def errors(self, seeds: list[list[Lengths]]) -> Floats:
        pairs = [zip(self.references, seed, strict=True) for seed in seeds]
        return np.array([[pk_parts(*pair)[0] for pair in seed] for seed in pairs])

    def scores(self, errors: Floats) -> Floats:
        """Each seed's Pk."""
        return np.asarray(100 * errors.sum(axis=1) / self.windows.sum())

    def jackknife_variance(self) -> float:
        """Of the difference between the two models' mean Pk, over documents."""
        count = len(self.windows)
        gaps = self.first_errors.mean(axis=0) - self.second_errors.mean(axis=0)
        left_out = [
            100 * np.delete(gaps, at).sum() / np.delete(self.windows, at).sum()
            for at in range(count)
        ]
        return float((count - 1) * np.var(left_out))


def pk_parts(reference: Lengths, predicted: Lengths) -> tuple[int, int]:
    errors, windows = segeval.pk(predicted, reference, return_parts=True)
    return int(errors), int(windows)


def to_lengths(gaps: list[bool]) -> Lengths:
    cuts = [0, *(at + 1 for at, cut in enumerate(gaps) if cut), len(gaps) + 1]
    return [end - start for start, end in pairwise(cuts)]


def segeval_case(rng: random.Random) -> list[Any]:
    gaps = range(rng.randint(2, 60))
    rates = [0.0, 0.03, 0.08, 0.15, 0.3, 0.6]
    reference, predicted = (
        to_lengths([rng.random() < rate for _ in gaps]) for rate in rng.choices(rates, k=2)
    )
    errors, windows = pk_parts(reference, predicted)
    windowdiff = segeval.window_diff(predicted, reference)
    # segeval fails when neither side cuts, though its own formula then gives 1.
    has_cuts = len(reference) + len(predicted) > 2
    similarity = float(segeval.boundary_similarity(predicted, reference)) if has_cuts else 1.0
    return [reference, predicted, windows, errors, round(windowdiff * windows), similarity]


def noisy_corpus(
    rng: random.Random, documents: int, first: list[float], second: list[float]
) -> Corpus:
    """Each seed's predictions are the truth with that seed's share of gaps flipped."""
    truths = [[rng.random() < 0.15 for _ in range(rng.randint(8, 40))] for _ in range(documents)]

    def predict(noise: float) -> list[Lengths]:
        flipped = [[cut != (rng.random() < noise) for cut in gaps] for gaps in truths]
        return [to_lengths(gaps) for gaps in flipped]

    return Corpus(predict(0), [*map(predict, first)], [*map(predict, second)])


def expected(corpora: list[Corpus]) -> dict[str, Any]:
    """The difference in mean Pk, with its interval and p from SciPy's t distribution."""
    first = np.mean([c.scores(c.first_errors) for c in corpora], axis=0)
    second = np.mean([c.scores(c.second_errors) for c in corpora], axis=0)
    terms = [(stats.sem(scores) ** 2, len(scores) - 1) for scores in (first, second)]
    terms += [(c.jackknife_variance() / len(corpora) ** 2, len(c.windows) - 1) for c in corpora]
    variance = sum(value for value, _ in terms)
    freedom = variance**2 / sum(value**2 / freedom for value, freedom in terms)
    estimate, error = first.mean() - second.mean(), math.sqrt(variance)
    return {
        "estimate": estimate,
        "interval": stats.t.interval(0.95, freedom, estimate, error),
        "p": 2 * stats.t.sf(abs(estimate) / error, freedom),
    }


def scipy_case(corpora: list[Corpus]) -> dict[str, Any]:
    return {
        "corpora": [describe(corpus) for corpus in corpora],
        "differences": [expected([corpus]) for corpus in corpora],
        "mean": expected(corpora),
    }


def describe(corpus: Corpus) -> dict[str, Any]:
    pk = corpus.scores(corpus.first_errors)
    return {
        "references": corpus.references,
        "first": corpus.first,
        "second": corpus.second,
        "first_mean": stats.tmean(pk),
        "first_deviation": stats.tstd(pk),
        "first_median": np.median(pk),
    }


def sklearn_case(rng: random.Random) -> dict[str, Any]:
    """A small corpus whose probabilities are rounded, often so far that most of them tie."""
    references = [
        [rng.randint(1, 5) for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(0, 3))
    ]
    references.append([2, 3])
    digits = rng.choice([0, 1, 3])
    truth, probabilities = [], []
    for lengths in references:
        gaps = [at == length - 1 for length in lengths for at in range(length)][:-1]
        truth += gaps
        probabilities.append([round(0.8 * rng.random() + 0.2 * cut, digits) for cut in gaps])
    scores = [score for document in probabilities for score in document]
    ap = 100 * average_precision_score(truth, scores)
    return {"references": references, "probabilities": probabilities, "ap": ap}


def write(name: str, cases: Iterable[Any]) -> None:
    lines = (json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
    (FIXTURES / name).write_text("".join(lines))


def main() -> None:
    rng = random.Random(0)
    write("segeval.jsonl", (segeval_case(rng) for _ in range(1000)))
    close = ([0.07, 0.08, 0.09], [0.09, 0.10, 0.11, 0.10])
    # Seeds that disagree widely, so that ignoring them would halve the interval.
    unstable = ([0.02, 0.10, 0.25], [0.05, 0.20])
    cases = [
        [noisy_corpus(rng, 12, *close)],
        [noisy_corpus(rng, 40, *close)],
        [noisy_corpus(rng, 30, *unstable)],
        [noisy_corpus(rng, documents, *close) for documents in (6, 15, 30)],
    ]
    write("scipy.jsonl", map(scipy_case, cases))
    write("sklearn.jsonl", (sklearn_case(rng) for _ in range(100)))


if __name__ == "__main__":
    main()
