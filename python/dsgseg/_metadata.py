"""What the adapters tell a search index about a segment."""

from collections.abc import Mapping
from typing import Any

from ._results import Segment

_OF_ONE_CHUNK = ("char_start", "char_end", "line_start", "line_end", "tokens", "topic")
_FIELDS = (*_OF_ONE_CHUNK, "title", "page", "time_start", "time_end")


def metadata(segment: Segment) -> dict[str, object]:
    """Only strings and numbers, since many vector stores refuse a list or a null."""
    found = {name: getattr(segment, name) for name in _FIELDS}
    found["headings"] = " > ".join(segment.headings)
    found["segment_title"] = segment.title
    return {name: value for name, value in found.items() if value is not None}


def inherited(parent: Mapping[str, Any]) -> dict[str, Any]:
    """The metadata of a document that is true of its chunks too.

    The document may itself be a chunk. Its headings, page and times then still enclose its parts,
    but its offsets, its token count and its title are its own.
    """
    stale = ["start_index"]
    if "segment_title" in parent:
        stale += [*_OF_ONE_CHUNK, "segment_title"]
        if parent.get("title") == parent["segment_title"]:
            stale.append("title")
    return {name: value for name, value in parent.items() if name not in stale}


def start_index(segment: Segment, text: str) -> int | None:
    """Where the segment's content stands in `text`, unless markup or wrapping makes it differ."""
    start = text.find(segment.content, segment.char_start, segment.char_end)
    if start < 0:
        # An overlap begins before the segment.
        earliest = max(0, segment.char_start - len(segment.content) + 1)
        start = text.rfind(segment.content, earliest, segment.char_end)
    return start if start >= 0 else None
