"""A LlamaIndex node parser. It needs `pip install "dsgseg[llamaindex]"`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

from llama_index.core.bridge.pydantic import Field
from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.loading import all_node_parsers
from llama_index.core.node_parser.node_utils import build_nodes_from_splits
from llama_index.core.schema import BaseNode, MetadataMode, TextNode

from ._errors import OptionError
from ._foreign import refuse_foreign
from ._metadata import inherited, metadata, start_index
from ._results import Segments
from ._segmenter import Options, Segmenter


class TopicNodeParser(NodeParser):
    """Splits documents where their subject changes.

    It takes `model`, and the options of `Segmenter.segment`, such as `max_tokens`. A node is a
    segment's content. Its metadata has its offsets, title and headings, which are hidden from the
    embedding model. LlamaIndex embeds the document's own metadata with each node, so that counts
    against `max_tokens`.
    """

    model: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, **arguments: Any) -> None:  # noqa: ANN401
        refuse_foreign(arguments)
        options = arguments.pop("options", {}) | {
            name: arguments.pop(name) for name in Options.__annotations__ if name in arguments
        }
        if unknown := arguments.keys() - {*type(self).model_fields, "class_name"}:
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        if (tokenizer := options.get("tokenizer")) is not None:
            if not isinstance(tokenizer, str | os.PathLike):
                raise TypeError("`tokenizer` must be a name or a path, such as cl100k_base")
            # A pipeline is saved as JSON, which has no paths.
            options["tokenizer"] = os.fspath(tokenizer)
        if isinstance(arguments.get("model"), os.PathLike):
            arguments["model"] = os.fspath(arguments["model"])
        # LlamaIndex saves only the name of this function.
        if isinstance(arguments.get("id_func"), dict):
            name = arguments.pop("id_func").get("id_func_name")
            if name != "default_id_func":
                raise TypeError(f"`{name}` was not saved with the parser; pass it as `id_func`")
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
        parsed: list[BaseNode] = []
        for node, segments in zip(nodes, self._segment(nodes), strict=True):
            kept = [segment for segment in segments.leaves() if segment.content]
            contents = [segment.content for segment in kept]
            parts = build_nodes_from_splits(contents, node, id_func=self.id_func)
            text = node.get_content(MetadataMode.NONE)
            own = inherited(node.metadata) if self.include_metadata else {}
            for part, segment in zip(parts, kept, strict=True):
                added = {key: value for key, value in metadata(segment).items() if key not in own}
                numbers = [key for key, value in added.items() if not isinstance(value, str)]
                part.metadata = own | added
                part.excluded_embed_metadata_keys = [*node.excluded_embed_metadata_keys, *added]
                part.excluded_llm_metadata_keys = [*node.excluded_llm_metadata_keys, *numbers]
                if (start := start_index(segment, text)) is not None:
                    part.start_char_idx, part.end_char_idx = start, start + len(segment.content)
            parsed += parts
        return parsed

    def _segment(self, nodes: Sequence[BaseNode]) -> list[Segments]:
        """Segments the nodes, and again with a lower limit each whose metadata takes it over."""
        segmenter, limit = _segmenter(self.model), self.options.get("max_tokens")
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        results = segmenter.segment_many(texts, **self.options)
        if limit is None or not self.include_metadata:
            return results
        for place, node in enumerate(nodes):
            room = limit
            while extra := self._tokens_of_metadata(node, results[place], limit):
                room = min(room - 1, limit - extra)
                if 4 * room < limit:
                    raise OptionError(
                        f"the metadata of {node.node_id} takes {extra} of the {limit} tokens; raise"
                        " `max_tokens`, or list some keys in its `excluded_embed_metadata_keys`"
                    )
                options = self.options | {"max_tokens": room}
                results[place] = segmenter.segment(texts[place], **options)
        return results

    def _tokens_of_metadata(self, node: BaseNode, segments: Segments, limit: int) -> int:
        """The most that the node's metadata adds to a segment that it takes over the limit."""
        if not node.get_metadata_str(MetadataMode.EMBED).strip():
            return 0
        count, tokenizer = _segmenter(self.model).count_tokens, self.options.get("tokenizer")
        leaves = segments.leaves()
        parts = build_nodes_from_splits([segment.content for segment in leaves], node)
        extra = 0
        for part, segment in zip(parts, leaves, strict=True):
            part.metadata = node.metadata
            tokens = count(part.get_content(MetadataMode.EMBED), tokenizer)
            if tokens > limit:
                extra = max(extra, tokens - (segment.tokens or 0))
        return extra

    def _postprocess_parsed_nodes(
        self, nodes: list[BaseNode], parent_doc_map: dict[str, Any]
    ) -> list[BaseNode]:
        # The base class takes the first place where a node's text occurs, and copies all of the
        # parent's metadata, its offsets included.
        parts = [node for node in nodes if isinstance(node, TextNode)]
        kept = [(part.start_char_idx, part.end_char_idx, dict(part.metadata)) for part in parts]
        nodes = super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for part, own in zip(parts, kept, strict=True):
            part.start_char_idx, part.end_char_idx, part.metadata = own
        return nodes


# So that `load_parser` can open a saved one.
all_node_parsers[TopicNodeParser.class_name()] = TopicNodeParser


@cache
def _segmenter(model: str | None) -> Segmenter:
    return Segmenter(model)
