"""A LlamaIndex node parser. It needs `pip install "dsgseg[llamaindex]"`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from llama_index.core.bridge.pydantic import Field
from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import build_nodes_from_splits
from llama_index.core.schema import BaseNode, MetadataMode, TextNode

from ._metadata import metadata
from ._segmenter import Options, Segmenter


class TopicNodeParser(NodeParser):
    """Splits documents where their subject changes.

    It takes `model`, and the options of `Segmenter.segment`, such as `max_tokens`. A node is a
    segment's content. Its metadata has its offsets, title and headings, which are hidden from the
    embedding model so that they do not count against its limit.
    """

    model: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, **arguments: Any) -> None:  # noqa: ANN401
        options = arguments.pop("options", {}) | {
            name: arguments.pop(name) for name in Options.__annotations__ if name in arguments
        }
        if unknown := arguments.keys() - {*type(self).model_fields, "class_name"}:
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        arguments["options"] = options
        super().__init__(**arguments)

    @classmethod
    def class_name(cls) -> str:
        return "TopicNodeParser"

    def _parse_nodes(
        self,
        nodes: Sequence[BaseNode],
        show_progress: bool = False,
        **_: Any,  # noqa: ANN401
    ) -> list[BaseNode]:
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        results = _segmenter(self.model).segment_many(texts, **self.options)
        parsed: list[BaseNode] = []
        for node, segments in zip(nodes, results, strict=True):
            kept = [segment for segment in segments if segment.content]
            contents = [segment.content for segment in kept]
            parts = build_nodes_from_splits(contents, node, id_func=self.id_func)
            for part, segment in zip(parts, kept, strict=True):
                found = metadata(segment) | {"segment_title": segment.title}
                part.metadata = {key: found[key] for key in found if key not in node.metadata}
                part.excluded_embed_metadata_keys = [
                    *node.excluded_embed_metadata_keys,
                    *part.metadata,
                ]
                numbers = [
                    key for key, value in part.metadata.items() if not isinstance(value, str)
                ]
                part.excluded_llm_metadata_keys = [*node.excluded_llm_metadata_keys, *numbers]
                part.start_char_idx, part.end_char_idx = segment.char_start, segment.char_end
            parsed += parts
        return parsed

    def _postprocess_parsed_nodes(
        self, nodes: list[BaseNode], parent_doc_map: dict[str, Any]
    ) -> list[BaseNode]:
        # The base class searches the document for each node's text, and we know better.
        places = [(n, n.start_char_idx, n.end_char_idx) for n in nodes if isinstance(n, TextNode)]
        nodes = super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, start, end in places:
            node.start_char_idx, node.end_char_idx = start, end
        return nodes


@cache
def _segmenter(model: str | None) -> Segmenter:
    return Segmenter(model)
