"""Writes the expected values for the tests of crates/embeddings, from NumPy and transformers.

python reference/vectors_fixture.py
"""

import json
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

CRATES = Path(__file__).parent.parent / "crates"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = ["river", "Riverbanks", "café", "snake_case", "1999", "河流", "☃☃", "x" * 101]
Matrix = NDArray[np.float64]


def signs(components: Matrix) -> Matrix:
    """For each column, the sign that makes its largest entry positive."""
    largest = np.abs(components).argmax(axis=0)
    return np.asarray(np.sign(components[largest, np.arange(components.shape[1])]))


def rounded(matrix: Matrix) -> list[float]:
    return [round(float(x), 5) + 0.0 for x in matrix.flat]


def latent_case(counts: Matrix, width: int) -> dict[str, object]:
    u, sigma, _ = np.linalg.svd(counts, full_matrices=False)
    rows = (u * sigma * signs(u))[:, :width]
    return {
        "counts": [[[7 * j, x] for j, x in enumerate(row) if x] for row in counts.tolist()],
        "width": width,
        "rows": rounded(np.pad(rows, [(0, 0), (0, width - rows.shape[1])])),
    }


def reduce(table: Matrix, width: int) -> Matrix:
    centred = table - table.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:width].T
    return np.asarray(centred @ (axes * signs(axes)))


def word_vectors(reduced: Matrix, words: list[list[int]]) -> Matrix:
    means = np.stack([reduced[pieces].mean(axis=0) for pieces in words])
    return np.asarray(3 * means / np.linalg.norm(means, axis=1, keepdims=True))


def write(name: str, value: object) -> None:
    text = json.dumps(value, ensure_ascii=False)
    folder = CRATES / "embeddings/tests/fixtures"
    (folder / name).write_text(re.sub(r' ("\w+":)', r"\n\1", text) + "\n", encoding="utf-8")


def main() -> None:
    random = np.random.default_rng(0)
    wide, tall = (random.poisson(0.8, shape).astype(float) for shape in [(6, 14), (13, 5)])
    repeats = np.vstack([wide[:3], wide[:1], np.zeros((1, 14))])
    cases = [(wide, 4), (wide, 8), (tall, 3), (tall, 7), (repeats, 5)]
    write("latent.json", [latent_case(counts, width) for counts, width in cases])

    pieces = [
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "river",
        "##bank",
        "##s",
        "cafe",
        "_",
        "河",
        "流",
    ]
    splits = {
        "river": [3],
        "Riverbanks": [3, 4, 5],
        "Café": [6],
        "river_cafe": [3, 7, 6],
        "河流": [8, 9],
        "ocean": [0],
        "": [0],
    }
    table = (random.normal(1, 1, (len(pieces), 6)) * 64).round() / 64
    vectors = word_vectors(reduce(table, 4), list(splits.values()))
    case = {"pieces": pieces, "table": table.ravel().tolist(), "words": list(splits)}
    write("pieces.json", case | {"vectors": rounded(vectors)})

    table = AutoModel.from_pretrained(MINILM).get_input_embeddings().weight.detach().double()
    ids = AutoTokenizer.from_pretrained(MINILM)(WORDS, add_special_tokens=False)["input_ids"]
    vectors = word_vectors(reduce(table.numpy(), 300), ids)
    write("minilm.json", {"words": WORDS, "every_25th": rounded(vectors[:, ::25])})


if __name__ == "__main__":
    main()
