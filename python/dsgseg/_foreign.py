"""The arguments of other libraries' splitters, and what to use in their place."""

from collections.abc import Iterable

_SEPARATORS = "`input` to name the markup, or `at_headings`; cuts fall between sentences"
_ADVICE = {
    "chunk_size": "`max_tokens` or `max_chars`",
    "chunk_overlap": "`overlap`, which counts sentences",
    "length_function": "`max_tokens`, with `tokenizer` to name what counts them",
    "encoding_name": "`tokenizer`",
    "model_name": "`tokenizer`",
    "separator": _SEPARATORS,
    "separators": _SEPARATORS,
    "keep_separator": _SEPARATORS,
    "paragraph_separator": _SEPARATORS,
    "strip_whitespace": "`Segmenter.segment`, whose `text` keeps all white space",
}


def refuse_foreign(names: Iterable[str]) -> None:
    for name in names:
        if name in _ADVICE:
            raise TypeError(f"dsgseg has no `{name}`; use {_ADVICE[name]}")
