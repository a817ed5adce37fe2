"""NLTK's TextTiling as an outside system, with its default window and block sizes.

    cargo xtask export own-data | python reference/texttiling.py > answers.jsonl

A document that it refuses gets no line. It needs NLTK and NumPy.
"""

import json
import sys
from pathlib import Path

from nltk.tokenize import TextTilingTokenizer

STOP_WORDS = Path(__file__).parents[1] / "crates/corpus/src/text/stop_words.txt"


def main() -> None:
    tiler = TextTilingTokenizer(stopwords=STOP_WORDS.read_text().split())
    for line in sys.stdin:
        record = json.loads(line)
        try:
            # It cuts only between paragraphs, so each sentence is given to it as one.
            tiles = tiler.tokenize("\n\n".join(record["sentences"]))
        except (ValueError, ZeroDivisionError):
            continue
        lengths = [len(tile.strip().split("\n\n")) for tile in tiles]
        answer = {"dataset": record["dataset"], "document": record["document"], "lengths": lengths}
        print(json.dumps(answer))


if __name__ == "__main__":
    main()
