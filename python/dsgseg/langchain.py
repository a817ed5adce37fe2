"""A LangChain text splitter. It needs `pip install "dsgseg[langchain]"`."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, NoReturn

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from ._foreign import refuse_foreign
from ._metadata import inherited, metadata, start_index
from ._segmenter import Options, Segmenter

if TYPE_CHECKING:
    from typing_extensions import Unpack


class TopicTextSplitter(TextSplitter):
    """Splits documents where their subject changes.

    It takes the options of `Segmenter.segment`, such as `max_tokens`. A chunk is a segment's
    content. Its metadata has its offsets, title and headings, and keeps the document's own keys.
    It has `start_index` where the chunk stands in the document character for character.
    """

    def __init__(
        self,
        segmenter: Segmenter | None = None,
        *,
        add_start_index: bool = True,
        **options: Unpack[Options],
    ) -> None:
        refuse_foreign(options)
        super().__init__(add_start_index=add_start_index)
        self._segmenter = segmenter or Segmenter()
        self._options = options
        # A bad option should fail here, and not in the middle of a pipeline.
        self._segmenter.segment("", **options)

    @classmethod
    def from_tiktoken_encoder(cls, *_: object, **__: object) -> NoReturn:
        """Refused, since dsgseg counts tokens itself."""
        raise TypeError(
            f'dsgseg counts tokens itself; use {cls.__name__}(max_tokens=…, tokenizer="cl100k_base")'
            ", or o200k_base, p50k_base or r50k_base"
        )

    @classmethod
    def from_huggingface_tokenizer(cls, tokenizer: object, **_: object) -> NoReturn:
        """Refused, since dsgseg counts tokens itself."""
        name = getattr(tokenizer, "name_or_path", None) or "its name, folder or tokenizer.json"
        raise TypeError(
            f'dsgseg counts tokens itself; use {cls.__name__}(max_tokens=…, tokenizer="{name}")'
        )

    def split_text(self, text: str) -> list[str]:
        return [document.page_content for document in self.create_documents([text])]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        results = self._segmenter.segment_many(texts, **self._options)
        documents = []
        for text, segments, own in zip(texts, results, metadatas or [{}] * len(texts), strict=True):
            for segment in segments.leaves():
                if not segment.content:
                    continue
                found = metadata(segment) | copy.deepcopy(inherited(own))
                if (start := start_index(segment, text)) is not None:
                    found["start_index"] = start
                documents.append(Document(page_content=segment.content, metadata=found))
        return documents
