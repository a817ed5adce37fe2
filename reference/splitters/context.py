"""Retrieval with and without `context`, on the one text of the question set that has headings.

python reference/splitters/context.py QUESTIONS
"""

import re
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from intervals import print_table
from numpy.typing import NDArray
from questions import OUR_LIMIT, Chunk, bm25, lead, load, recalls
from transformers import AutoTokenizer

import dsgseg

TEXT = "wikitexts"
MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_TOKENS = 256


def as_markdown(text: str) -> str:
    """WikiText with ` = = Plot = = ` as `## Plot`, and every character where it was."""

    def heading(found: re.Match[str]) -> str:
        return f"{'#' * found[1].count('=')} {found[2]}".ljust(len(found[0]))

    return re.sub(r"(?m)^ ((?:= )+)(.+?)(?: =)+ $", heading, text).replace(" \n", "\n\n")


def chunks(markdown: str, *, context: bool) -> tuple[list[Chunk], list[str]]:
    """Each article is a document of its own. Gives the chunks' places and their contents."""
    starts = [found.start() for found in re.finditer(r"(?m)^# ", markdown)]
    segmenter = dsgseg.Segmenter("dsg-deep")
    places, contents = [], []
    for start, end in pairwise([*starts, len(markdown)]):
        article = markdown[start:end]
        for segment in segmenter.segment(article, max_chars=OUR_LIMIT, context=context):
            places.append((TEXT, start + segment.char_start, start + segment.char_end))
            contents.append(segment.content)
    return places, contents


def embed(texts: list[str]) -> NDArray[np.float64]:
    """MiniLM's mean state, of length 1. ONNX Runtime computes it, so this needs no PyTorch."""
    tokenizer = AutoTokenizer.from_pretrained(MINILM)
    model = onnxruntime.InferenceSession(hf_hub_download(MINILM, "onnx/model.onnx"))
    vectors = []
    for text in texts:
        inputs = tokenizer(text, truncation=True, max_length=MINILM_TOKENS, return_tensors="np")
        mean = model.run(None, dict(inputs))[0][0].mean(axis=0)
        vectors.append(mean / np.linalg.norm(mean))
    return np.array(vectors)


def main() -> None:
    texts, questions = load(Path(sys.argv[1]))
    questions = [question for question in questions if question[1] == TEXT]
    asked = [question for question, _, _ in questions]
    markdown, embedded = as_markdown(texts[TEXT]), embed(asked)

    rows, results = [], []
    for name, context in [("Without context", False), ("With context", True)]:
        places, contents = chunks(markdown, context=context)
        searches = [bm25(asked, contents), embedded @ embed(contents).T]
        results.append([recalls(scores, places, questions) for scores in searches])
        rows.append([name, str(len(places)), *(f"{found.mean():.1f}" for found in results[-1])])
    gains = [lead(after - before) for before, after in zip(*results, strict=True)]
    rows.append(["Gain", "", *gains])
    header = ["", "Chunks", "Recall, BM25", "Recall, MiniLM"]
    print_table(f"Context, {len(questions)} questions", header, rows)


main()
