import _thread
import dataclasses
import doctest
import json
import multiprocessing
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import dsgseg

CASES = Path(__file__).parents[2] / "crates/dsgseg/tests/cases"


def test_the_example_runs():
    assert doctest.testmod(dsgseg) == (0, 3)


@pytest.mark.parametrize("start", ["", "\ud83d ", "e\u0301\r\n"])
def test_offsets_index_the_python_string(lexical, text, start):
    text = start + text
    segments = lexical.segment(text, segments=2)
    assert "".join(segment.text for segment in segments) == text
    assert text[segments[1].char_start :].startswith("Ships")
    assert (segments[1].char_start, segments[1].score) in segments.gaps


def test_limits_and_overlap(lexical, text):
    segments = lexical.segment(text, max_tokens=16, tokenizer="cl100k_base", overlap=1)
    assert max(segment.tokens for segment in segments) <= 16
    assert segments[1].content.startswith(segments[0].content.split(". ")[-1])


def test_children_join_to_their_parent_and_are_the_chunks(lexical, text):
    text = "\ud83d " + text
    segments = lexical.segment(text, depth=2, segments=1, max_chars=80, titles_with=lambda _: "T")
    [parent] = segments
    assert len(parent.children) > 1 and segments.leaves() == parent.children
    assert "".join(child.text for child in parent.children) == parent.text == text
    assert {(child.title, child.children) for child in parent.children} == {("T", None)}
    assert [chunk["text"] for chunk in segments.chunks("a")] == [c.text for c in parent.children]
    assert lexical.segment(text)[0].children is None


def test_errors_are_exceptions_and_notes_are_warnings(lexical, text):
    for options in [{"max_chars": 0}, {"max_chars": -1}, {"input": "pdf"}, {"detail": 0}]:
        with pytest.raises(dsgseg.OptionError):
            lexical.segment(text, **options)
    for call in [lambda: lexical.segment(text, max_char=9), lambda: lexical.segment(b"a")]:
        with pytest.raises(TypeError):
            call()
    with pytest.raises(ValueError, match="no-such"):
        dsgseg.Segmenter("no-such")
    with pytest.raises(OSError, match="no-such"):
        lexical.segment_file("no-such")
    with pytest.warns(dsgseg.Note, match="6 of the 9"):
        assert len(lexical.segment(text, segments=9)) == 6


def test_a_segmenter_and_its_results_can_be_pickled(lexical, text):
    segments = lexical.segment(text)
    assert pickle.loads(pickle.dumps(lexical)).segment(text) == segments
    assert pickle.loads(pickle.dumps(segments)).gaps == segments.gaps


def test_settings_change_the_cuts_and_survive_pickling(shipped, text):
    eager = dsgseg.Segmenter("dsg-plus", settings={"segment.share": 10, "segment.spacing": 0})
    assert len(eager.segment(text)) > len(shipped.segment(text))
    assert pickle.loads(pickle.dumps(eager)).segment(text) == eager.segment(text)
    with pytest.raises(dsgseg.OptionError, match="fixed when a model is trained"):
        dsgseg.Segmenter(settings={"head.hidden": 7})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems spawn")
def test_a_child_of_fork_can_use_its_parents_segmenter(shipped, text):
    expected = shipped.segment_many([text] * 9)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(shipped.segment_many([text] * 9) != expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_other_threads_run_meanwhile_and_ctrl_c_is_answered(lexical, text):
    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    texts = [text * 1000] * 500
    is_finished = False
    timer = threading.Timer(0.3, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt) as raised:
        timer.start()
        lexical.segment_many(texts)
        is_finished = True
    assert not is_finished and "_native" in str(raised.traceback[-1].statement)


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "dsgseg", *arguments], capture_output=True, check=False
    )


def test_the_command_keeps_its_exit_codes():
    assert [command(*it).returncode for it in [["-V"], ["stats", "no-such"], ["x"]]] == [0, 2, 2]


@pytest.mark.filterwarnings("ignore::dsgseg.Note")
def test_python_and_the_command_agree_on_every_case(shipped):
    printed = command("segment", CASES, "--model", "dsg-plus", "--format", "jsonl").stdout
    documents = [json.loads(line) for line in printed.splitlines()]
    assert len(documents) > 100
    for document in documents:
        if "record" in document:
            found = shipped.segment("".join(it["text"] for it in document["segments"]))
        else:
            found = shipped.segment_file(document["source"], file_path=None)
        for ours, theirs in zip(found, document["segments"], strict=True):
            absent = dict.fromkeys(["page", "time_start", "time_end", "tokens", "children"])
            score = pytest.approx(theirs["score"], rel=1e-6)
            assert dataclasses.asdict(ours) == absent | theirs | {"score": score}


def test_without_a_table_the_default_model_is_an_error_that_names_lexical(tmp_path, monkeypatch):
    for variable in ["DSGSEG_VECTORS", "DSGSEG_MULTI_VECTORS"]:
        monkeypatch.setenv(variable, str(tmp_path))
    with pytest.raises(dsgseg.ModelError, match="--model lexical"):
        dsgseg.Segmenter()


def test_a_format_that_is_not_read_is_refused(lexical, tmp_path):
    path = tmp_path / "notes.adoc"
    path.write_text("= Bees\nBees fly.\n")
    with pytest.raises(dsgseg.DataError, match="asciidoctor"):
        lexical.segment_file(path)
    assert lexical.segment_file(path, input="text")[0].text == path.read_text()


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_pandoc_reads_what_it_can(lexical, tmp_path):
    (tmp_path / "notes.org").write_text("* Bees\nBees /fly/.\n")
    assert lexical.segment_file(tmp_path / "notes.org")[0].content == "Bees\n\nBees fly."


def test_a_folder_gives_the_commands_chunks(lexical):
    with pytest.warns(dsgseg.Note, match="left out 3 files"):
        [path] = dsgseg.find_documents(CASES / "site")
    chunks = lexical.segment_file(path, max_chars=200, context=True).chunks(path)
    flags = ["--model", "lexical", "--max-chars", "200", "--context", "--format", "chunks"]
    printed = command("segment", CASES / "site", *flags).stdout
    assert len(chunks) > 2 and chunks == [json.loads(line) for line in printed.splitlines()]
    with pytest.warns(dsgseg.Note, match="glob"):
        assert dsgseg.find_documents(CASES / "site", glob="*.css") == [CASES / "site/style.css"]


def test_a_function_writes_the_titles(lexical, text):
    segments = lexical.segment(text, segments=2, titles_with=lambda c: f"\n {c[:5]}\nWhy: so.")
    assert [segment.title for segment in segments] == ["Bees", "Ships"]
    for write in [lambda c: "" if "Ships" in c else c, lambda c: c[c.index("Bees") :]]:
        with pytest.raises(dsgseg.Error, match="segment 2, on line 1, got no title"):
            lexical.segment(text, segments=2, titles_with=write)


def test_a_page_is_read_in_the_encoding_that_it_declares(lexical, tmp_path):
    path = tmp_path / "page.html"
    path.write_bytes(b"<meta charset=iso-8859-15><p>It costs 20 \xa4.")
    assert lexical.segment_file(path)[0].content == "It costs 20 €."


def test_lines_leaves_subtitles_alone(lexical):
    path = CASES / "talk.srt"
    expected = lexical.segment_file(path)
    assert lexical.segment_file(path, lines=True) == expected
    assert lexical.segment(path.read_bytes().decode(), lines=True) == expected


def test_a_file_goes_by_its_extension_as_in_the_command(lexical, tmp_path):
    (tmp_path / "a.srt").write_text("Bees fly.")
    with pytest.warns(dsgseg.Note, match="no time could be read"):
        lexical.segment_file(tmp_path / "a.srt")
    with pytest.raises(dsgseg.DataError, match="JSON Lines"):
        lexical.segment_file(CASES / "big-id.jsonl")


def test_a_table_that_could_not_be_had_is_tried_again(shipped, tmp_path, monkeypatch):
    segmenter, german = dsgseg.Segmenter(), (CASES / "german.txt").read_text()
    with monkeypatch.context() as patch:
        patch.setenv("DSGSEG_MULTI_VECTORS", str(tmp_path))
        with pytest.raises(dsgseg.ModelError, match="dsg-multi"):
            segmenter.segment(german)
    assert segmenter.segment(german).model == "dsg-multi"


def test_a_timed_text_keeps_to_max_seconds():
    segments = dsgseg.Segmenter("never-cut").segment_file(CASES / "no-stops.srt", max_seconds=60)
    assert [segment.time_start for segment in segments] == list(range(0, 480, 60))


def test_a_latex_file_brings_in_what_it_includes():
    path = CASES / "input-main.tex"
    (segment,) = dsgseg.Segmenter("never-cut").segment_file(path)
    assert "Bacteria and fungi" in segment.content
    assert segment.text == path.read_bytes().decode()


def test_a_latex_file_reads_its_inputs_unless_it_is_told_not_to(lexical):
    path = CASES / "input-main.tex"
    assert "Bacteria" in lexical.segment_file(path, segments=1)[0].content
    with pytest.warns(dsgseg.Note, match="input-part"):
        assert "Bacteria" not in lexical.segment_file(path, segments=1, file_path=None)[0].content
