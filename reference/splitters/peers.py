"""Each splitter as a function from a text to the offsets at which its chunks start."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate
from pathlib import Path

import chonkie
import numpy as np
from langchain_text_splitters import RecursiveCharacterTextSplitter
from nltk.tokenize import TextTilingTokenizer
from numpy.typing import NDArray
from semantic_text_splitter import TextSplitter

import dsgseg

Splitter = Callable[[str], list[int]]
Vector = NDArray[np.float32]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
STOP_WORDS = Path(__file__).parents[2] / "crates/corpus/src/text/stop_words.txt"


class Embeddings(chonkie.SentenceTransformerEmbeddings):  # type: ignore[misc, unused-ignore]
    """MiniLM that remembers its answers, so that trying another setting costs nothing."""

    def __init__(self) -> None:
        super().__init__(MINILM)
        self.known: dict[str, Vector] = {}

    def embed_batch(self, texts: list[str]) -> list[Vector]:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        self.known.update(zip(new, super().embed_batch(new) if new else [], strict=True))
        return [self.known[text] for text in texts]


@cache
def embeddings() -> Embeddings:
    return Embeddings()


@cache
def segmenter(model: str) -> dsgseg.Segmenter:
    return dsgseg.Segmenter(model)


def ours(model: str, options: dsgseg.Options) -> Splitter:
    loaded = segmenter(model)
    return lambda text: [segment.char_start for segment in loaded.segment(text, **options)]


def recursive(size: int) -> Splitter:
    """Its default separators lack the end of a sentence, so that is added."""
    splitter = RecursiveCharacterTextSplitter(
        ["\n\n", "\n", ". ", " ", ""],
        keep_separator="end",
        chunk_size=size,
        chunk_overlap=0,
        strip_whitespace=False,
    )
    return lambda text: starts(splitter.split_text(text))


def text_splitter(size: int) -> Splitter:
    splitter = TextSplitter(size, trim=False)
    return lambda text: [start for start, _ in splitter.chunk_indices(text)]


def sentence_chunker(size: int) -> Splitter:
    chunker = chonkie.SentenceChunker(chunk_size=size)
    return lambda text: [chunk.start_index for chunk in chunker.chunk(text)]


def semantic_chunker(threshold: float, sentences: int, tokens: int = 10**6) -> Splitter:
    chunker = chonkie.SemanticChunker(
        embeddings(), threshold, chunk_size=tokens, min_sentences_per_chunk=sentences
    )
    return lambda text: starts(chunk.text for chunk in chunker.chunk(text))


def text_tiling(words: int, block: int) -> Splitter:
    """It cuts only at paragraph breaks, so each line is given to it as a paragraph."""
    tiler = TextTilingTokenizer(w=words, k=block, stopwords=STOP_WORDS.read_text().split())

    def split(text: str) -> list[int]:
        try:
            tiles = tiler.tokenize(text.replace("\n", "\n\n"))
        except (ValueError, ZeroDivisionError):
            # It refuses a text that is too short for its blocks.
            return [0]
        return starts(tile.replace("\n\n", "\n") for tile in tiles)

    return split


def starts(chunks: Iterable[str]) -> list[int]:
    return [0, *accumulate(map(len, chunks))][:-1]
