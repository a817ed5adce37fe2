"""A LangChain text splitter. It needs `pip install "dsgseg[langchain]"`."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from ._metadata import metadata
from ._segmenter import Options, Segmenter

if TYPE_CHECKING:
    from typing_extensions import Unpack


class TopicTextSplitter(TextSplitter):
    """Splits documents where their subject changes.

    It takes the options of `Segmenter.segment`, such as `max_tokens`. A chunk is a segment's
    content. Its metadata has its offsets, title and headings, and keeps the document's own keys.
    """

    def __init__(self, segmenter: Segmenter | None = None, **options: Unpack[Options]) -> None:
        super().__init__()
        self._segmenter = segmenter or Segmenter()
        self._options = options
        # A bad option should fail here, and not in the middle of a pipeline.
        self._segmenter.segment("", **options)

    def split_text(self, text: str) -> list[str]:
        return [document.page_content for document in self.create_documents([text])]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        results = self._segmenter.segment_many(texts, **self._options)
        return [
            Document(
                page_content=segment.content,
                metadata={
                    **metadata(segment),
                    **copy.deepcopy(own),
                    "start_index": segment.char_start,
                    "segment_title": segment.title,
                },
            )
            for segments, own in zip(results, metadatas or [{}] * len(texts), strict=True)
            for segment in segments
            if segment.content
        ]
