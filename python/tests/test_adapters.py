import pickle
from pathlib import Path
from types import SimpleNamespace

import pytest

from dsgseg import Segmenter

TEXT = "# Notes\n\n## Bees\n\nBees make **honey**.\n\n## Ships\n\nShips need sails.\n"
SECOND = TEXT.index("## Ships")


def test_langchain(lexical):
    pytest.importorskip("langchain_text_splitters")
    from langchain_core.documents import Document

    from dsgseg.langchain import TopicTextSplitter

    splitter = TopicTextSplitter(lexical, at_headings=2)
    first, second = splitter.split_documents([Document(TEXT, metadata={"source": "a.md"})])
    assert first.page_content == splitter.split_text(TEXT)[0] == "Notes\n\nBees\n\nBees make honey."
    expected = {
        "source": "a.md",
        "title": "Ships",
        "headings": "Notes > Ships",
        "char_start": SECOND,
    }
    assert expected.items() <= second.metadata.items()


def test_llamaindex():
    pytest.importorskip("llama_index.core")
    from llama_index.core import Document
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.schema import MetadataMode

    from dsgseg.llamaindex import TopicNodeParser

    parser = pickle.loads(pickle.dumps(TopicNodeParser(model="lexical", at_headings=2)))
    document = Document(text=TEXT, metadata={"title": "Mine"})
    first, second = IngestionPipeline(transformations=[parser]).run(documents=[document])
    assert (second.start_char_idx, second.end_char_idx) == (SECOND + 3, len(TEXT) - 1)
    expected = {"title": "Mine", "segment_title": "Ships", "headings": "Notes > Ships"}
    assert expected.items() <= second.metadata.items()
    assert second.get_content(MetadataMode.EMBED) == "title: Mine\n\nShips\n\nShips need sails."
    assert first.next_node.node_id == second.node_id and first.ref_doc_id == document.doc_id
    with pytest.raises(TypeError, match="`chunk_size`; use `max_tokens`"):
        TopicNodeParser(chunk_size=9)
    with pytest.raises(TypeError, match="a name or a path"):
        TopicNodeParser(tokenizer=str.split)


def test_langchains_own_arguments_work_or_name_the_option_to_use(lexical):
    pytest.importorskip("langchain_text_splitters")
    from dsgseg.langchain import TopicTextSplitter

    for call, advice in [
        (lambda: TopicTextSplitter(lexical, chunk_size=9), "`max_tokens` or `max_chars`"),
        (lambda: TopicTextSplitter(lexical, chunk_overlap=0), "`overlap`"),
        (lambda: TopicTextSplitter.from_tiktoken_encoder(chunk_size=9), 'tokenizer="cl100k_base"'),
        (
            lambda: TopicTextSplitter.from_huggingface_tokenizer(
                SimpleNamespace(name_or_path="a/b"), chunk_size=9
            ),
            'tokenizer="a/b"',
        ),
    ]:
        with pytest.raises(TypeError, match=advice):
            call()
    splitter = TopicTextSplitter(lexical, add_start_index=True, at_headings=2)
    chunks = pickle.loads(pickle.dumps(splitter)).create_documents([TEXT])
    assert [chunk.metadata.get("start_index") for chunk in chunks] == [None, SECOND + 3]


def test_a_llamaindex_pipeline_is_saved_and_loaded(tmp_path):
    pytest.importorskip("llama_index.core")
    from llama_index.core import Document
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.node_parser.loading import load_parser

    from dsgseg.llamaindex import TopicNodeParser

    def run(parser, is_saved):
        pipeline = IngestionPipeline(transformations=[parser])
        if is_saved:
            pipeline.load(str(tmp_path))
        nodes = pipeline.run(documents=[Document(text=TEXT)])
        pipeline.persist(str(tmp_path))
        return [(node.node_id, node.text) for node in nodes]

    parser = TopicNodeParser(model=Path("lexical"), at_headings=2, tokenizer=Path("cl100k_base"))
    nodes = run(parser, is_saved=False)
    assert len(nodes) == 2
    for loaded in [TopicNodeParser.from_json(parser.to_json()), load_parser(parser.to_dict())]:
        assert run(loaded, is_saved=True) == nodes
    assert len(run(TopicNodeParser(model="lexical", segments=1), is_saved=True)) == 1


def test_metadata_that_llamaindex_embeds_counts_against_the_limit(lexical, text):
    pytest.importorskip("llama_index.core")
    from llama_index.core import Document
    from llama_index.core.schema import MetadataMode

    from dsgseg.llamaindex import TopicNodeParser

    def nodes(**arguments):
        parser = TopicNodeParser(model="lexical", max_tokens=24, tokenizer="cl100k_base")
        return parser.get_nodes_from_documents([Document(text=text, **arguments)])

    tagged = nodes(metadata={"file": "notes/2024/bees and ships.txt"})
    embedded = [node.get_content(MetadataMode.EMBED) for node in tagged]
    assert all(whole.startswith("file: notes") for whole in embedded)
    assert max(lexical.count_tokens(whole, "cl100k_base") for whole in embedded) <= 24
    assert " ".join(node.text for node in tagged) == text and len(tagged) > len(nodes())

    summary = {"summary": text}
    with pytest.raises(ValueError, match="excluded_embed_metadata_keys"):
        nodes(metadata=summary)
    assert len(nodes(metadata=summary, excluded_embed_metadata_keys=["summary"])) == len(nodes())


def split_by_langchain(parent, **options):
    """Each chunk of a text or of an earlier chunk, with its text, its start and its metadata."""
    pytest.importorskip("langchain_text_splitters")
    from langchain_core.documents import Document

    from dsgseg.langchain import TopicTextSplitter

    document = Document(parent, metadata={"source": "a"}) if isinstance(parent, str) else parent
    chunks = TopicTextSplitter(Segmenter("lexical"), **options).split_documents([document])
    return [(c, c.page_content, c.metadata.get("start_index"), c.metadata) for c in chunks]


def split_by_llamaindex(parent, **options):
    pytest.importorskip("llama_index.core")
    from llama_index.core import Document

    from dsgseg.llamaindex import TopicNodeParser

    document = (
        Document(text=parent, metadata={"source": "a"}) if isinstance(parent, str) else parent
    )
    nodes = TopicNodeParser(model="lexical", **options).get_nodes_from_documents([document])
    return [(node, node.text, node.start_char_idx, node.metadata) for node in nodes]


@pytest.mark.parametrize("split", [split_by_langchain, split_by_llamaindex])
def test_a_start_is_where_the_chunk_stands_or_is_left_out(split):
    text = "\n\nBees fly. Bees fly. Bees fly. Bees *hum*. Bees fly."
    starts = [start for _, _, start, _ in split(text, threshold=0, input="markdown")]
    assert starts == [2, 12, 22, None, 44]
    starts = [start for _, _, start, _ in split(text, threshold=0, overlap=1, input="markdown")]
    assert starts == [2, 2, 12, None, None]


@pytest.mark.parametrize("split", [split_by_langchain, split_by_llamaindex])
def test_a_chunk_that_is_split_again_has_its_own_offsets_and_tokens(split, lexical, text):
    parent, parent_text, _, _ = split(text, segments=2, tokenizer="cl100k_base")[1]
    parts = split(parent, threshold=0, tokenizer="cl100k_base")
    assert len(parts) == 3
    for _, content, start, found in parts:
        assert parent_text[start:].startswith(content) and found["source"] == "a"
        assert parent_text[found["char_start"] : found["char_end"]].strip() == content
        assert found["tokens"] == lexical.count_tokens(content, "cl100k_base")
        assert found["title"] == found["segment_title"] and found["title"] in content
    assert not any("tokens" in found for *_, found in split(parent, threshold=0))
