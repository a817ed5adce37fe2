"""How near each splitter's cuts are to the authors' own, and how fast it is."""

import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import peers
from intervals import interval, print_table
from numpy.typing import NDArray

import dsgseg

GENRES = [
    "wiki-standin",
    "textbooks",
    "manuals",
    "papers",
    "health",
    "talks",
    "meetings",
    "dialogues",
]
# Sentences in a genre's sample. The semantic chunker embeds each one four times.
SAMPLE = {"dev": 500, "test": 1200}
SIZES = [250, 500, 1000, 1500, 2000, 3000, 4500, 6000, 9000, 14000]
OURS = "dsg-deep"


@dataclass
class Result:
    """One splitter on one genre."""

    references: list[list[int]]
    predictions: list[list[int]]
    seconds: float
    megabytes: float

    def score(self, metric: Callable[..., float], chosen: NDArray[np.int64] | None = None) -> float:
        places = range(len(self.references)) if chosen is None else chosen
        return 100 * metric(
            reference=[self.references[place] for place in places],
            predicted=[self.predictions[place] for place in places],
        )

    def cut_ratio(self) -> float:
        made, true = (
            sum(len(it) - 1 for it in side) for side in (self.predictions, self.references)
        )
        return made / max(true, 1)


def candidates() -> dict[str, dict[str, peers.Splitter]]:
    """Each splitter's settings. Ours have only their defaults."""
    return {
        OURS: {"default": peers.ours(OURS, {"lines": True})},
        "dsg-plus": {"default": peers.ours("dsg-plus", {"lines": True})},
        "never-cut": {"default": peers.ours("never-cut", {"lines": True})},
        "chonkie semantic": {
            f"threshold {threshold}, {least} sentences": peers.semantic_chunker(threshold, least)
            for threshold in (0.05, 0.1, 0.2, 0.4, 0.8)
            for least in (1, 4, 10, 20)
        },
        "NLTK TextTiling": {
            f"w {w}, k {k}": peers.text_tiling(w, k)
            for w, k in ((10, 6), (20, 10), (40, 10), (80, 6))
        },
        "chonkie sentence": {f"{size}": peers.sentence_chunker(size) for size in SIZES},
        "semantic-text-splitter": {f"{size}": peers.text_splitter(size) for size in SIZES},
        "LangChain recursive": {f"{size}": peers.recursive(size) for size in SIZES},
    }


def sample(genre: str, split: str, mirror: Path | None) -> list[dsgseg.Document]:
    documents = dsgseg.load_corpus(f"{genre}/{split}", mirror=mirror)
    random.Random(0).shuffle(documents)
    totals = np.cumsum([len(document.sentences) for document in documents])
    return documents[: max(2, int(np.searchsorted(totals, SAMPLE[split])) + 1)]


def run(splitter: peers.Splitter, documents: list[dsgseg.Document]) -> Result:
    """Every splitter gets one sentence a line. A cut inside one moves to the nearest line end."""
    result = Result([document.lengths for document in documents], [], 0, 0)
    for document in documents:
        text = "\n".join(document.sentences)
        started = time.perf_counter()
        cuts = splitter(text)
        result.seconds += time.perf_counter() - started
        result.megabytes += len(text.encode()) / 1e6
        edges = np.cumsum([0, *(len(sentence) + 1 for sentence in document.sentences)])
        nearest = {0, len(edges) - 1, *(int(np.abs(edges - cut).argmin()) for cut in cuts)}
        result.predictions.append(np.diff(sorted(nearest)).tolist())
    return result


def choose(settings: dict[str, peers.Splitter], dev: list[dsgseg.Document]) -> str:
    """The best Pk among those that make half to twice the authors' cuts. By Pk alone, a splitter
    that knows no topics would choose never to cut."""

    def loss(name: str) -> tuple[float, float]:
        result = run(settings[name], dev)
        return max(abs(np.log2(result.cut_ratio() + 1e-9)), 1), result.score(dsgseg.pk)

    return min(settings, key=loss)


def compare(mirror: Path | None) -> None:
    splitters = candidates()
    results: dict[str, list[Result]] = {name: [] for name in splitters}
    for genre in GENRES:
        dev, test = (sample(genre, split, mirror) for split in SAMPLE)
        for name, settings in splitters.items():
            chosen = choose(settings, dev)
            print(f"{genre}, {len(test)} documents: {name} with {chosen}", file=sys.stderr)
            peers.embeddings().known.clear()
            results[name].append(run(settings[chosen], test))

    def lead(name: str, metric: Callable[..., float]) -> str:
        def measure(chosen: list[NDArray[np.int64]]) -> float:
            genres = zip(results[OURS], results[name], chosen, strict=True)
            return float(
                np.mean([a.score(metric, it) - b.score(metric, it) for a, b, it in genres])
            )

        return (
            "" if name == OURS else interval([len(it.references) for it in results[name]], measure)
        )

    metrics = {"Pk": dsgseg.pk, "F1": dsgseg.boundary_f1}
    for title, metric in metrics.items():
        rows = []
        for name, genres in results.items():
            scores = [result.score(metric) for result in genres]
            rows.append(
                [name, *(f"{it:.1f}" for it in [*scores, np.mean(scores)]), lead(name, metric)]
            )
        print_table(title, ["Splitter", *GENRES, "Mean", "Ours minus theirs"], rows)
    speeds = [
        [name, f"{sum(it.megabytes for it in genres) / sum(it.seconds for it in genres):.3g}"]
        for name, genres in results.items()
    ]
    print_table("Speed", ["Splitter", "MB a second"], speeds)
