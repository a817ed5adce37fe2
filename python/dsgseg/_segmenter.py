"""From a text to its segments."""

from __future__ import annotations

import ctypes
import json
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _native
from ._errors import Error, Note, OptionError
from ._results import Gap, Segment, Segments

if TYPE_CHECKING:
    from typing_extensions import Unpack

StrPath = str | os.PathLike[str]
_LARGE = 1 << 20
_SURROGATE = re.compile("[\ud800-\udfff]")


class Options(TypedDict, total=False):
    """The keyword arguments of `Segmenter.segment`, which are the flags of `dsgseg segment`."""

    input: Literal[
        "auto",
        "text",
        "lines",
        "markdown",
        "html",
        "rst",
        "latex",
        "wikitext",
        "srt",
        "vtt",
        "whisper",
    ]
    """How the text is written. By default that is judged from the text."""
    lines: bool
    """Take each line as one sentence or utterance, unless the text is timed."""
    language: str
    """A code such as `de`. By default it is detected."""
    segments: int
    """Make exactly this many segments, or at most this many with `threshold`."""
    threshold: float
    """Cut at the gaps that score above this, in place of the model's own rule."""
    detail: float
    """Multiply the odds of a cut: 2 gives more segments, and 0.5 fewer."""
    max_chars: int
    """The most characters in a segment's text and content. This always holds."""
    max_tokens: int
    """The most tokens in a segment's content, with overlap and special tokens. This always holds."""
    tokenizer: StrPath
    """A Hugging Face model, its folder or `tokenizer.json`, or a tiktoken encoding's name."""
    min_chars: int
    min_sentences: int
    min_seconds: float
    max_seconds: float
    """The longest that a segment of a timed text may last, unless a few words alone take longer."""
    file_path: StrPath | None
    """The text's file, in whose folder LaTeX's `\\input` may read. `segment_file` sets it."""
    overlap: int
    """Start each segment's content with this many of the sentences before it, back to a heading."""
    context: bool
    """Start each segment's content with the page's title and the headings above it."""
    titles_with: Callable[[str], str]
    """Takes a segment's content. The first line of its answer becomes the title."""
    at_headings: int
    """Always cut before a heading of this level or a higher one, where 1 is the highest."""
    depth: int
    """With 2, each segment gets its `children`, for which the size limits hold."""


def find_documents(folder: StrPath, *, glob: str | Iterable[str] = ()) -> list[Path]:
    """The documents in a folder and below it, as the command finds them, for `segment_file`.

    `glob` is as `--glob`. One `Note` sums up what was left out.
    """
    documents, left_out = _native.read_folder(folder, [glob] if isinstance(glob, str) else [*glob])
    if left_out:
        warnings.warn(f"{os.fspath(folder)}: {left_out}", Note, stacklevel=2)
    return documents


class Segmenter:
    """A loaded model. Threads can share one, and it survives pickling and `fork`.

    By default English goes to the shipped `dsg-deep` and other languages to `dsg-multi`. Each
    downloads its word-piece table on first use. If it cannot, that is a `ModelError`, and the
    next text that needs the table tries again.

    Args:
        model: A folder from `dsgseg train`, or `dsg-deep`, the faster `dsg-plus`, `dsg-multi`,
            `lexical`, `never-cut` or `every-N`. A named model is used for every language.
        vectors: A folder with the model's word-piece table, in place of the model hub.
        cache: Where downloads are kept.
        settings: Changes to how a trained model cuts, such as `{"segment.share": 0.9}`.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        vectors: StrPath | None = None,
        cache: StrPath | None = None,
        settings: Mapping[str, float | str] | None = None,
    ) -> None:
        changes = [(key, str(value)) for key, value in (settings or {}).items()]
        self._arguments = (_portable(model), _portable(vectors), _portable(cache), changes)
        self._native = _native.Segmenter(model, vectors, cache, changes)

    def segment(self, text: str, **options: Unpack[Options]) -> Segments:
        """Cuts `text` where its subject changes. `Options` lists the keyword arguments."""
        return self._segment([text], options)[0]

    def segment_many(self, texts: Iterable[str], **options: Unpack[Options]) -> list[Segments]:
        """As `segment` for each text, on all cores."""
        if isinstance(texts, str):
            raise TypeError("segment_many takes several texts; use segment for one")
        return self._segment(list(texts), options)

    def segment_file(
        self, path: StrPath, *, encoding: str | None = None, **options: Unpack[Options]
    ) -> Segments:
        """As `segment`, on a file that is decoded or converted as the command would do it."""
        text, options["input"] = _native.read_file(path, options.get("input") or "auto", encoding)
        options.setdefault("file_path", path)
        return self._segment([text], options)[0]

    def count_tokens(self, text: str, tokenizer: StrPath | None = None) -> int:
        """The length of `text` as `max_tokens` counts it, with the special tokens."""
        return self._native.count_tokens(_SURROGATE.sub("\ufffd", text), tokenizer)

    def probabilities(self, sentences: Sequence[str]) -> list[float]:
        """The probability of a boundary at each of the n - 1 gaps between n sentences."""
        if isinstance(sentences, str):
            raise TypeError("probabilities takes a list of sentences; see Segments.gaps for a text")
        # A blank line would be no sentence at all.
        text = "\n".join(" ".join(sentence.split()) or "." for sentence in sentences)
        gaps = self._segment([text], {"input": "lines"})[0].gaps
        if len(gaps) < len(sentences) - 1:
            raise OptionError("over 1 MiB of sentences this short is too much at once")
        return [gap.score for gap in gaps]

    def _segment(self, texts: list[str], options: Options) -> list[Segments]:
        options = options.copy()
        write_title = options.pop("titles_with", None)
        if write_title is not None and not callable(write_title):
            raise TypeError("titles_with takes a function from a segment's content to its title")
        try:
            printed = self._native.segment_many(texts, options)
        except UnicodeEncodeError:
            # One character takes each lone surrogate's place, so the offsets still hold.
            whole = [_SURROGATE.sub("\ufffd", text) for text in texts]
            printed = self._native.segment_many(whole, options)
        outcomes = [json.loads(outcome) for outcome in printed]
        if sum(map(len, texts)) > _LARGE:
            _return_memory()
        for note in dict.fromkeys(note for outcome in outcomes for note in outcome["notes"]):
            warnings.warn(note, Note, stacklevel=3)
        results = [_segments(text, outcome) for text, outcome in zip(texts, outcomes, strict=True)]
        if write_title is not None:
            for segments in results:
                _retitle(segments, write_title)
        return results

    def __getstate__(self) -> tuple[Any, ...]:
        return self._arguments

    def __setstate__(self, arguments: tuple[Any, ...]) -> None:
        self._arguments = arguments
        self._native = _native.Segmenter(*arguments)

    def __repr__(self) -> str:
        return f"Segmenter({self._arguments[0]!r})"


def _return_memory() -> None:
    """glibc keeps what a large text needed, unless it is told to give that back."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def _portable(path: StrPath | None) -> str | None:
    """A pickle may be opened in another working folder."""
    if path is None:
        return None
    return os.path.abspath(path) if os.path.exists(path) else os.fspath(path)


def _retitle(segments: Segments, write_title: Callable[[str], str]) -> None:
    """The function runs on the caller's own thread, where its client or event loop lives."""
    for number, segment in enumerate(segments, 1):
        segment.title = _title(segment, str(number), write_title)
        children = segment.children or []
        for part, child in enumerate(children, 1):
            is_only = len(children) == 1
            child.title = (
                segment.title if is_only else _title(child, f"{number}.{part}", write_title)
            )


def _title(segment: Segment, number: str, write_title: Callable[[str], str]) -> str:
    if not segment.content:
        return segment.title
    failure = f"segment {number}, on line {segment.line_start}, got no title"
    try:
        lines = write_title(segment.content).strip().splitlines()
    except Exception as error:
        raise Error(f"{failure}: {error!r}") from error
    if not lines:
        raise Error(f"{failure}: the answer was blank")
    return lines[0].strip()


def _segment(text: str, fields: dict[str, Any]) -> Segment:
    segment = Segment(**fields)
    # The caller's own string may have lone surrogates, which Rust cannot hold.
    segment.text = text[segment.char_start : segment.char_end]
    if "children" in fields:
        segment.children = [_segment(text, child) for child in fields["children"]]
    return segment


def _segments(text: str, outcome: dict[str, Any]) -> Segments:
    segments = Segments(_segment(text, fields) for fields in outcome["segments"])
    segments.model, segments.notes = outcome["model"], outcome["notes"]
    segments.gaps = list(map(Gap._make, outcome["gaps"]))
    return segments
