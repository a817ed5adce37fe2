"""The questions that retrieval is measured on, and how much of their answers a search finds."""

import csv
import io
import json
import re
import tarfile
from pathlib import Path

import numpy as np
from intervals import interval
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


def bm25(asked: list[str], passages: list[str]) -> NDArray[np.float64]:
    """A row for each question, with the score of each passage."""
    index = BM25Okapi([words(passage) for passage in passages])
    return np.array([index.get_scores(words(question)) for question in asked])


def lead(differences: NDArray[np.float64]) -> str:
    return interval([len(differences)], lambda chosen: float(differences[chosen[0]].mean()))
