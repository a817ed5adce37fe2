import pickle

import pytest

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
        "start_index": SECOND,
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
    assert (second.start_char_idx, second.end_char_idx) == (SECOND, len(TEXT))
    expected = {"title": "Mine", "segment_title": "Ships", "headings": "Notes > Ships"}
    assert expected.items() <= second.metadata.items()
    assert second.get_content(MetadataMode.EMBED) == "title: Mine\n\nShips\n\nShips need sails."
    assert first.next_node.node_id == second.node_id and first.ref_doc_id == document.doc_id
    with pytest.raises(TypeError, match="chunk_size"):
        TopicNodeParser(chunk_size=9)
