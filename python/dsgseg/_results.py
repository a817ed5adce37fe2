"""What segmenting a text gives."""

import os
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from . import _native


@dataclass(slots=True, kw_only=True)
class Segment:
    """A stretch of text on one subject. Its attributes are the command's JSON fields."""

    text: str
    """The segments' texts, joined, are exactly the input."""
    content: str
    """What to embed: no markup, timings or page furniture, and any context and overlap first."""
    title: str
    """Its own heading, or else a phrase from it."""
    topic: str | None
    """The heading that the model would give it, such as `history`, where the model is sure."""
    keywords: list[str]
    """Up to five words that are frequent here and rare in the other segments."""
    headings: list[str]
    """The titles of the sections that enclose its start, outermost first."""
    score: float
    """The score of the gap that opens it, from 0 to 1."""
    char_start: int
    """`text` is `input[char_start:char_end]`."""
    char_end: int
    start: int
    """The same in UTF-8 bytes."""
    end: int
    line_start: int
    """Its first line, counting from 1."""
    line_end: int
    page: int | None = None
    """The page on which it starts, if the text has form feeds."""
    time_start: float | None = None
    """In seconds, if the text is timed."""
    time_end: float | None = None
    tokens: int | None = None
    """The length of `content`, if `max_tokens` or `tokenizer` was given."""
    children: "list[Segment] | None" = None
    """With `depth=2`, its parts, whose texts join to its own."""


class Gap(NamedTuple):
    """A place between two sentences where a cut may fall."""

    offset: int
    """Its index in the input string."""
    score: float
    """How likely the subject is to change here, from 0 to 1."""


class Segments(list[Segment]):
    """A list of a text's segments, which also knows how they came about."""

    model: str
    """The name or path of the model that scored the text."""
    gaps: list[Gap]
    """Every gap between sentences, cut or not."""
    notes: list[str]
    """The messages that were also given as `Note` warnings."""

    def leaves(self) -> list[Segment]:
        """The segments' children in order, or the segments themselves if they have none."""
        return [leaf for segment in self for leaf in segment.children or [segment]]

    def chunks(self, source: str | os.PathLike[str]) -> list[dict[str, Any]]:
        """The objects that `--format chunks` prints: one for each leaf that has content.

        Each `id` stays the same while `source` and the segment's content do.
        """
        kept = [segment for segment in self.leaves() if segment.content]
        ids = _native.chunk_ids(source, [segment.content for segment in kept])
        chunks = []
        for chunk_id, segment in zip(ids, kept, strict=True):
            chunk = {"id": chunk_id, "source": os.fspath(source), **asdict(segment)}
            for name in ("page", "time_start", "time_end", "tokens", "children"):
                if chunk[name] is None:
                    del chunk[name]
            chunks.append(chunk)
        return chunks
