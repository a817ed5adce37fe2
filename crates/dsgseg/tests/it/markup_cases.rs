//! Small files in each markup, whose words must reach `content`, and the corpus of `import`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Sandbox, each, topics};

/// Each file, what its content must have, and what it must not. `import` removes tables and short list
/// items, so only the files after [`TABLES_AND_LISTS`] are imported.
const CASES: [(&str, &[&str], &[&str]); 27] = [
    ("cell-paragraphs.html", &["| Basic; Savings | 20; 10 |", "Higher band"], &[]),
    ("rowspan.html", &["| Basic | Wages | 20 |\n|  | Savings | 10 |"], &[]),
    (
        "tag-in-table.md",
        &["| <select> | A list of choices |", "One line", "Sending", "sent to the club"],
        &[],
    ),
    ("steps.md", &["2. Add the scraps", "3. Turn the heap", "[x] Order straw", "[ ] Buy"], &[]),
    ("box-titles.md", &["Never add meat", "Summer", "Winter", "Withdrawn in spring"], &[]),
    (
        "hidden-source.tex",
        &["A heap in frost"],
        &["withdrawn", "private", "older caption", "includegraphics"],
    ),
    ("powers.html", &["10^9 bacteria", "2^10 worms"], &[]),
    ("struck.md", &["costs ~~40~~ 25 euros"], &[]),
    ("formulas.tex", &[r"$30\%$", r"$p \le 0.05$", r"$\alpha=0.9$", "$10^{9}$"], &[]),
    ("macro-name.tex", &["The HeapSim model", "We present HeapSim, a", "Søren in Łódź"], &[]),
    ("mathml.html", &["loses 30% of its mass above 55 degrees"], &[]),
    ("ruby-open.html", &["堆肥を作る", "dark soil", "as they feed"], &[]),
    ("ruby-brackets.html", &["堆肥を作る"], &["()"]),
    (
        "angle-words.md",
        &["/home/<user>/heap", "Vec<Reading>", "<select> element and send the form to the club"],
        &[],
    ),
    ("accordion.html", &["Why does my heap smell?", "What does a red signal mean?"], &[]),
    ("class-reference.html", &["Signal reference", "A red signal"], &[]),
    ("math.wiki", &["A circle is a round shape", r"Its area is \pi r^2 in every plane"], &[]),
    ("nowiki.wiki", &["The bees live here.", "Never type x to start.", "Then bold words"], &[]),
    ("brace.tex", &["tight cluster", "two main cables"], &["draft"]),
    (
        "url.tex",
        &["https://x.org/a%20b", "tight cluster", "See the site.", "More text follows"],
        &[],
    ),
    ("unclosed-nav.html", &["Guide", "tight cluster", "two main cables"], &["Home"]),
    ("latin9.html", &["20 €", "œuf"], &[]),
    ("script-selfclose.xhtml", &["tight cluster", "two main cables"], &["<"]),
    ("old-entities.html", &["club’s café is open —"], &[]),
    ("unseen.html", &["dark soil", "as they feed"], &["basket", "password"]),
    ("menu.html", &["Compost", "as they feed"], &["Skip", "Sign in", "Terms of use"]),
    ("layout-table.html", &["A compost heap", "Income tax"], &["|"]),
];
/// How many of the [`CASES`] that is.
const TABLES_AND_LISTS: usize = 6;

fn path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(file)
}

fn segment(file: &str, flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write(file, fs::read(path(file)).unwrap());
    let run = sandbox.run(&format!("segment {file} --model lexical --format json {flags}"));
    assert_eq!(run.log, "", "{file}");
    run.json()
}

/// The one document that `import` makes of these bytes.
fn import(file: &str, bytes: &[u8], flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(file, bytes).run(&format!("import {file} --out c {flags}")).succeeds();
    let document = sandbox.path().join("c/train").read_dir().unwrap().next().unwrap().unwrap();
    fs::read_to_string(document.path()).unwrap()
}

#[track_caller]
fn assert_words(file: &str, text: &str, wanted: &[&str], unwanted: &[&str]) {
    let missing = wanted.iter().find(|words| !text.contains(**words));
    let extra = unwanted.iter().find(|words| text.contains(**words));
    assert_eq!([missing, extra], [None; 2], "{file}: {text}");
}

#[test]
fn the_content_has_what_a_person_sees() {
    for (file, wanted, unwanted) in CASES {
        let contents = each(&segment(file, ""), "content");
        let content = Vec::from_iter(contents.iter().map(|it| it.as_str().unwrap())).join("\n");
        assert_words(file, &content, wanted, unwanted);
    }
}

#[test]
fn import_keeps_the_same_sentences() {
    for (place, (file, wanted, unwanted)) in CASES.into_iter().enumerate() {
        // A page needs two sections, so more are added.
        let [opener, closer] = match file.rsplit('.').next().unwrap() {
            "md" => ["\n\n## ", "\n\n"],
            "tex" => ["\\section{", "}"],
            "wiki" => ["\n== ", " ==\n"],
            _ => ["<h2>", "</h2><p>"],
        };
        let heading = format!("{opener}More{closer}");
        let more = heading.clone() + &topics(" ", &heading).replace(['é', 'è'], "e");
        let page = fs::read(path(file)).unwrap();
        let page = [
            page.trim_ascii_end().strip_suffix(b"\\end{document}").unwrap_or(&page),
            more.as_bytes(),
        ];
        let document = import(file, &page.concat(), "--level 2");
        // A heading above the level is the document's title, which is not written.
        let wanted = wanted.iter().copied().filter(|it| !["Guide", "Compost"].contains(it));
        let wanted = Vec::from_iter(
            wanted.filter(|it| place >= TABLES_AND_LISTS && *it != "The HeapSim model"),
        );
        assert_words(file, &document, &wanted, unwanted);
        assert!(document.contains("Bees carry nectar"), "{file}: {document}");
    }
}

#[test]
fn a_title_is_its_heading_without_links_and_attributes() {
    for (file, titles) in [
        ("accordion.html", ["Why does my heap smell?", "What does a red signal mean?"]),
        ("permalink.html", ["Compost", "Railway signals"]),
        ("attr-heading.md", ["Compost", "Railway signals"]),
    ] {
        assert_eq!(each(&segment(file, "--at-headings 2"), "title"), titles, "{file}");
    }
    assert_eq!(each(&segment("macro-name.tex", ""), "title")[0], "The HeapSim model");
}

#[test]
fn a_page_that_is_laid_out_as_a_table_can_be_cut() {
    let contents = each(&segment("layout-table.html", "--segments 4"), "content");
    let starts = contents.iter().map(|it| it.as_str().unwrap().split_whitespace().next().unwrap());
    assert_eq!(Vec::from_iter(starts), ["Menu", "Railway", "A", "Income"]);
}

#[test]
fn the_name_of_a_site_is_no_section() {
    let page = fs::read_to_string(path("two-h1.html")).unwrap();
    for page in [page.replace("header>", "div>").replace("main>", "div>"), page] {
        let document = import("a.html", page.as_bytes(), "");
        let headings =
            Vec::from_iter(document.lines().filter(|line| line.starts_with("========,2")));
        assert_eq!((headings.len(), headings[0]), (4, "========,2,Compost."), "{document}");
    }
}

#[test]
fn only_the_main_slot_of_an_export_is_the_article() {
    let article = format!("== A ==\n{}", topics(" ", "\n== B ==\n"));
    let export = format!(
        "<mediawiki><page><title>A</title><ns>0</ns><revision><model>wikitext</model>\
         <text>{article}</text><content><role>data</role><model>json</model><text>[1]</text></content>\
         <content><role>notes</role><model>wikitext</model><text>No article.</text></content>\
         </revision></page></mediawiki>"
    );
    let document = import("export", export.as_bytes(), "--input mediawiki");
    assert_words("export", &document, &["Bees carry nectar"], &["No article"]);
}
