"""How much of each answer a search finds, with every splitter set to the same mean chunk size."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import peers
from intervals import print_table
from numpy.typing import NDArray
from questions import OUR_LIMIT, Chunk, bm25, lead, load, recalls


def chunks(splitter: peers.Splitter, texts: dict[str, str]) -> list[Chunk]:
    edges = {name: sorted({0, *splitter(text), len(text)}) for name, text in texts.items()}
    return [(name, start, end) for name in texts for start, end in pairwise(edges[name])]


def of_size(
    make: Callable[[int], peers.Splitter], count: int, texts: dict[str, str]
) -> list[Chunk]:
    """The chunks under the limit that gives nearest to `count` of them."""
    low, high = 64, 2048
    tried = []
    while high - low > 4:
        middle = (low + high) // 2
        tried.append(chunks(make(middle), texts))
        low, high = (middle, high) if len(tried[-1]) > count else (low, middle)
    return min(tried, key=lambda found: abs(len(found) - count))


def compare(path: Path) -> None:
    texts, questions = load(path)
    ours = chunks(peers.ours("dsg-deep", {"max_chars": OUR_LIMIT}), texts)
    others: dict[str, Callable[[int], peers.Splitter]] = {
        "never-cut": lambda size: peers.ours("never-cut", {"max_chars": size}),
        "chonkie semantic": lambda size: peers.semantic_chunker(0.2, 3, size // 4),
        "chonkie sentence": peers.sentence_chunker,
        "semantic-text-splitter": peers.text_splitter,
        "LangChain recursive": peers.recursive,
    }
    chunked = {"dsg-deep": ours} | {
        name: of_size(make, len(ours), texts) for name, make in others.items()
    }

    asked = [question for question, _, _ in questions]
    rows = []
    first: list[NDArray[np.float64]] = []
    for name, found in chunked.items():
        passages = [texts[source][start:end] for source, start, end in found]
        vectors = [peers.embeddings().embed_batch(side) for side in (asked, passages)]
        similarities: NDArray[np.float64] = np.inner(*vectors)
        searches = [bm25(asked, passages), similarities]
        results = [recalls(scores, found, questions) for scores in searches]
        first = first or results
        row = [name, f"{sum(map(len, passages)) / len(passages):.0f}"]
        for own, best in zip(results, first, strict=True):
            row += [f"{own.mean():.1f}", "" if own is best else lead(best - own)]
        rows.append(row)
    header = ["Splitter", "Mean size", "Recall, BM25", "Our lead", "Recall, MiniLM", "Our lead"]
    print_table(f"Retrieval, {len(questions)} questions", header, rows)
