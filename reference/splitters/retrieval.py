"""How much of each answer a search finds, with every splitter set to the same mean chunk size."""

import csv
import io
import json
import re
import tarfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import peers
from intervals import interval, print_table
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

OUR_LIMIT = 800
RETRIEVED_CHARS = 2000

Chunk = tuple[str, int, int]
Question = tuple[str, str, list[tuple[int, int]]]


def load(path: Path) -> tuple[dict[str, str], list[Question]]:
    if path.is_dir():
        files = {file.name: file.read_bytes() for file in path.rglob("*") if file.is_file()}
    else:
        with tarfile.open(path) as archive:
            opened = ((Path(it.name).name, archive.extractfile(it)) for it in archive)
            files = {name: file.read() for name, file in opened if file}
    questions = [
        (
            row["question"],
            row["corpus_id"],
            [(it["start_index"], it["end_index"]) for it in json.loads(row["references"])],
        )
        for row in csv.DictReader(io.StringIO(files["questions_df.csv"].decode()))
    ]
    return {name: files[f"{name}.md"].decode() for _, name, _ in questions}, questions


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


def recalls(
    scores: NDArray[np.float64], found: list[Chunk], questions: list[Question]
) -> NDArray[np.float64]:
    """For each question, the share of its answers' characters among the first that are retrieved."""
    shares = []
    for row, (_, source, answers) in zip(scores, questions, strict=True):
        wanted = {at for start, end in answers for at in range(start, end)}
        left, hits = RETRIEVED_CHARS, 0
        for name, start, end in (found[place] for place in np.argsort(-row)[:100]):
            end = min(end, start + left)
            hits += len(wanted.intersection(range(start, end))) if name == source else 0
            left -= end - start
        shares.append(100 * hits / len(wanted))
    return np.array(shares)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def compare(path: Path) -> None:
    texts, questions = load(path)
    ours = chunks(peers.ours("dsg-plus", {"max_chars": OUR_LIMIT}), texts)
    others: dict[str, Callable[[int], peers.Splitter]] = {
        "never-cut": lambda size: peers.ours("never-cut", {"max_chars": size}),
        "chonkie semantic": lambda size: peers.semantic_chunker(0.2, 3, size // 4),
        "chonkie sentence": peers.sentence_chunker,
        "semantic-text-splitter": peers.text_splitter,
        "LangChain recursive": peers.recursive,
    }
    chunked = {"dsgseg": ours} | {
        name: of_size(make, len(ours), texts) for name, make in others.items()
    }

    asked = [question for question, _, _ in questions]
    rows = []
    first: list[NDArray[np.float64]] = []
    for name, found in chunked.items():
        passages = [texts[source][start:end] for source, start, end in found]
        index = BM25Okapi([words(passage) for passage in passages])
        embedded = [np.array(peers.embeddings().embed_batch(side)) for side in (asked, passages)]
        searches = [
            np.array([index.get_scores(words(it)) for it in asked]),
            embedded[0] @ embedded[1].T,
        ]
        results = [recalls(scores, found, questions) for scores in searches]
        first = first or results
        row = [name, f"{sum(map(len, passages)) / len(passages):.0f}"]
        for own, best in zip(results, first, strict=True):
            row += [f"{own.mean():.1f}", "" if own is best else lead(best - own)]
        rows.append(row)
    header = ["Splitter", "Mean size", "Recall, BM25", "Our lead", "Recall, MiniLM", "Our lead"]
    print_table(f"Retrieval, {len(questions)} questions", header, rows)


def lead(differences: NDArray[np.float64]) -> str:
    return interval([len(differences)], lambda chosen: float(differences[chosen[0]].mean()))
