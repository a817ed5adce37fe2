"""dsgseg beside the text splitters that people use. `cargo xtask bench --peers` runs this."""

import argparse
from pathlib import Path

import boundaries
import retrieval


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror", type=Path)
    parser.add_argument("--retrieval", type=Path)
    arguments = parser.parse_args()
    boundaries.compare(arguments.mirror)
    if arguments.retrieval:
        retrieval.compare(arguments.retrieval)
    else:
        print("Retrieval was not run, because --retrieval names no questions.")


main()
