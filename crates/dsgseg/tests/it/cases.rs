//! Small files of the kinds that people really have. Most hold the same four topics.

use serde_json::Value;

use crate::support::{CASES, Run, Sandbox, each, segment_case, texts};

const FIRST_SENTENCES: [&str; 4] =
    ["A compost heap turns", "Railway signals keep", "A violin is built", "Income tax is charged"];

fn lexical(line: &str) -> Run {
    segment_case(&format!("{line} --format jsonl"))
}

fn shipped(line: &str) -> Value {
    let mut command = Sandbox::new().online(&format!("segment {line} --format json"));
    let document = Run::of(command.current_dir(CASES)).json();
    let model = if line == "german.txt" { "dsg-multi" } else { "dsg-deep" };
    assert_eq!(document["model"], model, "{line}");
    document
}

/// Each file that holds the four topics, with how its last segment must start.
const FOUR_TOPICS: [(&str, &str); 31] = [
    ("base.txt", "Income"),
    ("base.md", "## Income"),
    ("talk.srt", ""),
    ("talk.vtt", ""),
    ("whisper.txt", ""),
    ("whisper.json", ""),
    ("pdf-page-number.txt", "Income"),
    ("pdf-page-break.md", "Income"),
    ("pdf-layout-hash.txt", "     Income"),
    ("inch-marks.txt", "Income"),
    ("unclosed-paren.txt", "Income"),
    ("long-quote.txt", "Income"),
    ("page.html", "<div"),
    ("html-in-markdown.md", "<h2>"),
    ("mdx-tabs.mdx", "<Section"),
    ("pdf-nul.txt", "Income"),
    ("statute-generic.txt", "§ 4"),
    ("statute.txt", "§ 4"),
    ("part-headings.md", "PART FOUR"),
    ("admonition.md", "## Income"),
    ("real-pypdf.txt", "Income tax\n"),
    ("pdf-heading-no-blank.txt", "Income tax\n"),
    ("guide.rst", ".. _part-3"),
    ("paper.tex", "\\section"),
    ("front-toml.md", "## Income"),
    ("anchor-before-heading.md", "<a id"),
    ("footnote.md", "Income"),
    ("emoji.txt", "Income"),
    ("cite-super.txt", "Income"),
    ("pdf-soft-hyphens.txt", "Income"),
    ("pdf-hyphens.txt", "Income"),
];

#[track_caller]
fn assert_four_topics(file: &str, opening: &str, document: &Value) {
    let contents = each(document, "content");
    assert_eq!(contents.len(), 4, "{file}: {contents:#?}");
    for (content, first) in contents.iter().zip(FIRST_SENTENCES) {
        // Only a heading, a number or an opening quote may come before.
        let before = content.as_str().unwrap().split_once(first).map(|(before, _)| before);
        assert!(
            before.is_some_and(|lead| lead.len() < 40 && !lead.contains('.')),
            "{file}: {content}"
        );
    }
    assert!(texts(document)[3].starts_with(opening), "{file}: {:?}", texts(document)[3]);
}

#[test]
fn the_four_topics_can_be_reached_in_every_form() {
    for (file, opening) in FOUR_TOPICS {
        assert_four_topics(file, opening, &lexical(&format!("{file} --segments 4")).json());
    }
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_the_four_topics_are_found_by_default() {
    for (file, opening) in FOUR_TOPICS {
        assert_four_topics(file, opening, &shipped(file));
    }
    assert_eq!(texts(&shipped("one-topic.txt")).len(), 1);
    shipped("changelog.md");
    shipped("german.txt");
    check_limits(&shipped);
}

#[test]
fn a_size_limit_parts_nothing_that_belongs_together() {
    check_limits(&|line| lexical(line).json());
}

fn check_limits(segment: &dyn Fn(&str) -> Value) {
    for (line, together) in [
        (
            "guide.rst --max-chars 400",
            ".. code-block:: python\n\n   total = 0\n\n   # Add them up.\n   for x in items:\n       total += x",
        ),
        ("guide.rst --max-chars 400", ".. _part-1:\n\nRailway signals\n---------------\n\nRailway"),
        ("paper.tex --max-chars 400", "\\section{Violin making}\n\\label{sec:2}\n\nA violin"),
        ("html-in-markdown.md --max-chars 1000", "<h2>Violin making</h2>\n<p>A violin"),
        ("display-maths.md --max-chars 630", "The heat follows\n\n$$"),
        (
            "colon-list.md --max-chars 360",
            "tools:\n\n- A fork with a long handle.\n- A bin with a lid.\n- A bale of dry straw.\n- A can",
        ),
        (
            "abbrev.txt --max-chars 80",
            "Brill et al. [2011] measured the heaps, cf. Fig. 3 and Eq. 4.",
        ),
        ("abbrev.txt --max-chars 80", "approx. 3.5 hours"),
    ] {
        let document = segment(line);
        assert!(
            texts(&document).iter().any(|text| text.contains(together)),
            "{line}: {:#?}",
            texts(&document)
        );
    }
}

#[test]
fn german_is_cut_only_at_the_ends_of_its_sentences() {
    let document = lexical("german.txt --threshold 0").json();
    let firsts: Vec<_> =
        texts(&document).iter().map(|text| text.split(' ').next().unwrap()).collect();
    assert_eq!(firsts, ["Am", "Der", "Im", "Die", "Das", "Der", "Danach"]);
}

#[test]
fn hyphens_and_furniture_leave_no_trace() {
    let fields = |file: &str| {
        ["content", "keywords"]
            .map(|field| each(&lexical(&format!("{file} --segments 4")).json(), field))
    };
    for file in [
        "pdf-soft-hyphens.txt",
        "pdf-hyphens.txt",
        "pdf-page-number.txt",
        "talk.srt",
        "whisper.json",
    ] {
        assert_eq!(fields(file), fields("base.txt"), "{file}");
    }
    assert_eq!(each(&lexical("pdf-page-number.txt --segments 4").json(), "page")[..3], [1, 1, 2]);
}

#[test]
fn a_guessed_encoding_is_named_and_can_be_overridden() {
    for (line, words, note) in [
        ("ru-cp1251.srt", "Поезд стоит", "windows-1251"),
        ("pl-cp1250.txt", "liście", "windows-1250"),
        ("pl-cp1250.txt --encoding latin1", "liœcie", ""),
        ("fr-macroman.txt", "Le train", "was read as"),
        ("fr-macroman.txt --encoding macintosh", "mécanicien", ""),
        ("mostly-english-gbk.txt", "compost", "was read as"),
        ("mostly-english-gbk.txt --encoding gbk", "堆肥", ""),
    ] {
        let run = lexical(line);
        assert!(run.succeeds().contains(words) && run.log.contains(note), "{line}: {}", run.log);
    }
}

#[test]
fn records_are_read_as_typed_and_a_bad_one_costs_only_itself() {
    for (file, documents, words, message) in [
        ("big-id.jsonl", 2, "\"id\":210987654321098765432109876543210987655}", ""),
        (
            "keys.jsonl",
            1,
            r#"{"id":12345678901234567890123,"p":0.1000000000000000055,"z":1,"a":2}"#,
            "␛[31m",
        ),
        ("array.json", 4, "\"record\":{\"id\":3}", ""),
        ("records.jsonl", 4, "\"line\":2,", ""),
        ("cr.jsonl", 3, "\"line\":3,", ""),
        ("badbyte.jsonl", 52, "Café is shut", "line 51"),
        ("nul-byte.jsonl", 2, "Two is here", "line 2"),
        ("nan.jsonl", 0, "", "line 1: not valid JSON, from column 19: Python writes NaN"),
        ("nan.jsonl", 0, "", "line 2: the field `text` holds a lone surrogate"),
    ] {
        let run = lexical(file);
        assert_eq!(run.out.lines().count(), documents, "{file}");
        assert!(
            run.out.contains(words) && run.log.contains(message) && !run.log.contains('\x1b'),
            "{file}: {}",
            run.log
        );
    }
}

#[test]
fn what_is_not_read_as_it_may_be_meant_is_said() {
    lexical("guide.adoc").fails(
        1,
        "guide.adoc is an AsciiDoc file, not text that dsgseg reads; convert it first, as in `asciidoctor",
    );
    assert!(lexical("unclosed-fence.md").json()["notes"][0].as_str().unwrap().contains("line 5"));
    let markdown = segment_case("tags.txt --format markdown");
    assert!(markdown.succeeds().contains(r"&lt;script&gt; tag and \*stars\*"), "{}", markdown.out);
}

#[test]
fn timed_text_has_times_and_chapters() {
    let starts = each(&lexical("talk.srt --segments 4").json(), "time_start");
    assert!(
        starts[0] == 0.0
            && starts
                .windows(2)
                .all(|pair| pair[0].as_f64().unwrap() + 30.0 < pair[1].as_f64().unwrap())
    );
    let chapters = segment_case("talk.vtt --format chapters --min-seconds 60");
    let lines: Vec<_> = chapters.succeeds().lines().collect();
    assert!(
        lines.len() == 2 && lines[0].starts_with("0:00 ") && lines[1].starts_with("1:"),
        "{lines:?}"
    );
    segment_case("base.txt --format chapters").fails(1, "has no times");
}
