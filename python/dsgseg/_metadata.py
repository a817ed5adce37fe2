"""What the adapters tell a search index about a segment."""

from ._results import Segment

_FIELDS = ("title", "topic", "line_start", "line_end", "page", "time_start", "time_end", "tokens")


def metadata(segment: Segment) -> dict[str, object]:
    """Only strings and numbers, since many vector stores refuse a list or a null."""
    found = {name: getattr(segment, name) for name in ("char_start", "char_end", *_FIELDS)}
    found["headings"] = " > ".join(segment.headings)
    return {name: value for name, value in found.items() if value is not None}
