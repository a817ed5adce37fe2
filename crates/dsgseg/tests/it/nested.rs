//! Segments inside segments.

use dsgseg::{Layout, Options, Segment, Segmenter};
use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::text::Sentence;
use serde_json::Value;

use crate::support::{Run, Sandbox, TOPICS, each, topics};

/// Two sections. The first has two subsections, and the second has two topics and no subsection.
fn manual() -> String {
    let [bees, ships, coffee] = TOPICS.map(|topic| topic.join(" "));
    format!(
        "# Manual\n\n## Work\n\n### Bees\n\n{bees}\n\n#### Wax\n\n{bees}\n\n### Ships\n\n{ships}\n\n\
         ## Rest\n\n{coffee}\n\n{bees}\n"
    )
}

fn titles<'a>(segments: &'a [Segment]) -> Vec<&'a str> {
    segments.iter().map(Segment::title).collect()
}

#[test]
fn a_documents_own_headings_decide_both_levels() {
    let (text, options) = (manual(), Options::new().layout(Layout::Markdown).depth(2));
    let result = Segmenter::lexical().segment(&text, &options).unwrap();
    let [work, rest] = result.segments() else { panic!("{result:?}") };
    assert_eq!(titles(result.segments()), ["Work", "Rest"]);
    assert_eq!(titles(work.children()), ["Bees", "Ships"]);
    assert_eq!(rest.children().len(), 2);
    assert!(rest.children()[1].text().starts_with(TOPICS[0][0]));
}

#[test]
fn limits_hold_for_the_leaves_whose_texts_join_to_their_parents() {
    let texts = [manual(), topics(" ", "\n\n").repeat(5), "One sentence.".into(), " ".into()];
    for (text, most) in texts.iter().flat_map(|text| [7, 120, 10_000].map(|most| (text, most))) {
        for options in [Options::new(), Options::new().segments(2), Options::new().overlap(1)] {
            let result =
                Segmenter::lexical().segment(text, &options.depth(2).max_chars(most)).unwrap();
            for parent in result.segments() {
                let children = parent.children();
                assert_eq!(children.iter().map(Segment::text).collect::<String>(), parent.text());
                assert_eq!(children[0].char_range().start, parent.char_range().start);
                assert!(children.iter().all(|child| child.children().is_empty()));
            }
            assert_eq!(&result.leaves().map(Segment::text).collect::<String>(), text);
            assert!(result.leaves().all(|leaf| leaf.text().chars().count() <= most));
        }
    }
}

#[test]
fn white_space_that_a_limit_moves_brings_no_context_from_the_section_before() {
    let text = format!("# Cats\n\nCats purr a lot.{}\n\n# Dogs\n\nDogs bark.\n", " ".repeat(25));
    for most in 20..60 {
        let options = Options::new().layout(Layout::Markdown).depth(2).context(true);
        let result = Segmenter::lexical().segment(&text, &options.max_chars(most)).unwrap();
        let dogs = result.segments().last().unwrap();
        assert_eq!(dogs.content(), "Dogs\n\nDogs bark.", "{most}");
        assert!(dogs.children().iter().all(|child| !child.content().contains("Cats")), "{most}");
    }
}

#[test]
fn the_number_of_segments_counts_the_parents_and_every_level_gets_titles() {
    let text = topics(" ", "\n\n");
    let result = Segmenter::lexical().segment(&text, &Options::new().depth(2).segments(1)).unwrap();
    let result = result.titles_with(|content| std::io::Result::Ok(content[..4].into())).unwrap();
    assert_eq!(titles(result.segments()), ["Bees"]);
    assert_eq!(titles(result.segments()[0].children()), ["Bees", "Ship", "The"]);
}

#[test]
fn each_format_shows_both_levels_and_only_when_asked() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", topics(" ", "\n\n"));
    let run =
        |flags: &str| sandbox.run(&format!("segment a.txt --model lexical --segments 1 {flags}"));
    let count = |format: &str, mark: &str| {
        run(&format!("--depth 2 --format {format}")).succeeds().matches(mark).count()
    };
    assert_eq!(each(&run("--format json").json(), "children"), [Value::Null]);
    let children = each(&run("--depth 2 --format json").json(), "children").remove(0);
    assert_eq!(children.as_array().unwrap().len(), 3);
    assert_eq!([count("chunks", "\n"), count("chunks", "children")], [3, 0]);
    assert_eq!([count("markdown", "## "), count("markdown", "\n### ")], [4, 3]);
    assert_eq!([count("html", "<h2>"), count("html", "<h3>")], [1, 3]);
    assert_eq!([count("text", "════ 1 of 1"), count("text", "──── 1.")], [1, 3]);
    run("--depth 3").fails(2, "the depth must be 1 or 2");
}

#[test]
fn the_children_of_an_included_file_lie_in_the_main_file() {
    let sandbox = Sandbox::new();
    let main = "\\section{Café}\nWords come first.\n\\input{part}\n\\section{End}\nSo it ends.\n";
    sandbox.write("main.tex", main).write("part.tex", topics(" ", "\n\n"));
    let document = sandbox.run("segment main.tex --model lexical --depth 2 --format json").json();
    let mut joined = String::new();
    for child in each(&document, "children").iter().flat_map(|all| all.as_array().unwrap()) {
        assert_eq!(child["char_start"], joined.chars().count());
        joined += child["text"].as_str().unwrap();
    }
    assert_eq!(joined, main);
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_a_book_is_cut_at_the_grain_of_its_chapters() {
    let sandbox = Sandbox::new();
    let articles = Library::new(sandbox.path().into(), None).load("sample/train", None).unwrap();
    let sentences = articles.iter().flat_map(|article| &article.sentences);
    for model in ["dsg-plus", "dsg-deep"] {
        let segment_length = |count: usize| {
            let lines: Vec<_> = sentences.clone().cycle().take(count).map(Sentence::text).collect();
            sandbox.write("book.txt", lines.join("\n"));
            let line = format!("segment book.txt --lines --model {model} --format json");
            count / each(&Run::of(&mut sandbox.online(&line)).json(), "start").len()
        };
        let (chapters, book) = (segment_length(2000), segment_length(20_000));
        assert!(book < 150 && book.abs_diff(chapters) < chapters / 3, "{model}: {chapters} {book}");
    }
}
