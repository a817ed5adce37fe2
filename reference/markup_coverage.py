"""Measure how many of the words that pandoc reads as prose are in the `content` of `dsgseg segment`.

Run `python reference/markup_coverage.py PATH...` with pandoc and dsgseg on the PATH. A path is a
file, a folder or a MediaWiki dump (`.xml.bz2`). It fails if a markup is under 99.5%.

Prose is all text but code, formulas and raw markup: tables, footnotes, captions and the descriptions
of images count. Two things that pandoc takes for text are markup, and do not count: kramdown's
`{: attributes}` and a wiki page's categories. A word is a run of letters or of digits, in any case.
It must be in the same file's content as often as pandoc has it.
"""

import argparse
import bz2
import json
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

FORMATS = {
    ".md": "commonmark_x-attributes-emoji-smart",
    ".html": "html",
    ".rst": "rst",
    ".tex": "latex",
    ".wiki": "mediawiki",
}
NOT_PROSE = {"Code", "CodeBlock", "Math", "RawInline", "RawBlock", "Cite"}
# These can stand inside a word.
STYLES = {"Emph", "Strong", "Underline", "SmallCaps", "Span", "Link"}
KRAMDOWN_ATTRIBUTES = re.compile(r"\{:[^{}]*\}")
TARGET = 0.995


@dataclass
class Tally:
    files: int = 0
    unread: int = 0
    words: int = 0
    missing: Counter[str] = field(default_factory=Counter)


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFC", text).casefold()))


def prose(node: object) -> str:
    """The text below a node of pandoc's JSON."""
    if isinstance(node, list):
        return "".join(map(prose, node))
    if not isinstance(node, dict):
        return ""
    kind, inside = node.get("t"), node.get("c")
    if kind == "Str":
        return str(inside)
    if kind in NOT_PROSE or kind == "Link" and node["c"][2][0].startswith("Category:"):
        return " "
    if kind == "Figure" and prose(node["c"][1]).split() == prose(node["c"][2]).split():
        # pandoc repeats a caption as its image's description.
        inside = node["c"][1]
    return prose(inside) if kind in STYLES else f" {prose(inside)} "


def articles(dump: Path, folder: Path) -> Iterator[Path]:
    with bz2.open(dump) as xml:
        pages = ElementTree.parse(xml).findall("{*}page")
    for page in pages:
        if page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None:
            path = folder / f"{dump.name}-{page.findtext('{*}id')}.wiki"
            path.write_text(page.findtext("{*}revision/{*}text") or "", encoding="utf-8")
            yield path


def files(paths: list[Path], scratch: Path) -> Iterator[Path]:
    for path in paths:
        if path.name.endswith(".xml.bz2"):
            yield from articles(path, scratch)
        else:
            found = sorted(path.rglob("*")) if path.is_dir() else [path]
            yield from (file for file in found if file.suffix in FORMATS)


def pandoc_words(path: Path) -> Counter[str] | None:
    """`None` if pandoc cannot parse the file."""
    command = ["pandoc", "--sandbox", "-f", FORMATS[path.suffix], "-t", "json", str(path)]
    run = subprocess.run(command, capture_output=True, check=False)
    if run.returncode != 0:
        return None
    return words(KRAMDOWN_ATTRIBUTES.sub(" ", prose(json.loads(run.stdout)["blocks"])))


def our_words(path: Path) -> Counter[str]:
    command = ["dsgseg", "segment", str(path), "--model", "never-cut", "--format", "jsonl"]
    document = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return words(" ".join(segment["content"] for segment in document["segments"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--each", action="store_true", help="list each file's missing words")
    arguments = parser.parse_args()

    tallies: dict[str, Tally] = defaultdict(Tally)
    with tempfile.TemporaryDirectory() as scratch:
        for path in files(arguments.paths, Path(scratch)):
            tally, expected = tallies[path.suffix], pandoc_words(path)
            if expected is None:
                tally.unread += 1
                continue
            missing = expected - our_words(path)
            tally.files += 1
            tally.words += expected.total()
            tally.missing += missing
            if arguments.each and missing:
                print(path.name, missing.total(), *(word for word, _ in missing.most_common(25)))

    shares = {name: 1 - it.missing.total() / max(it.words, 1) for name, it in tallies.items()}
    for name, tally in tallies.items():
        print(f"{name}: {shares[name]:.2%} of {tally.words} words in {tally.files} files", end="")
        print(f" ({tally.unread} more that pandoc cannot parse)" if tally.unread else "")
        print("  missing:", *(f"{word} {count}," for word, count in tally.missing.most_common(30)))
    sys.exit(min(shares.values(), default=0) < TARGET)


if __name__ == "__main__":
    main()
