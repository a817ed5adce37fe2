//! The formats that `pdftotext` and `pandoc` read, in files that the tests make.

use std::fs::File;
use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, each, segment_case, whole_content};

const SEGMENT: &str = "segment --model lexical --format json";

/// Where the program is missing, this says that the test is skipped. It writes past the harness, which
/// hides what a passing test prints.
fn is_installed(program: &str) -> bool {
    let is_installed = Command::new(program).arg("-v").output().is_ok();
    if !is_installed {
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        let line = format!("SKIPPED: {test}, because {program} is not installed\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    is_installed
}

/// A PDF with one line on each page.
fn pdf(pages: &[&str]) -> String {
    let kids: Vec<_> = (0..pages.len()).map(|page| format!("{} 0 R", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Count {}/Kids[{}]>>", pages.len(), kids.join(" ")),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for line in pages {
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents {} 0 R>>",
            objects.len() + 2
        ));
        let drawing = format!("BT /F 12 Tf 50 700 Td ({line}) Tj ET");
        objects.push(format!("<</Length {}>>\nstream\n{drawing}\nendstream", drawing.len()));
    }
    let (mut file, size) = ("%PDF-1.4\n".to_owned(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len())
}

#[test]
fn a_pdf_keeps_its_name_and_its_pages() {
    if !is_installed("pdftotext") {
        return;
    }
    let (sandbox, pages) = (Sandbox::new(), ["Bees carry nectar.", "Ships leave the harbour."]);
    let name = "-v $(echo x); 'a'.pdf";
    sandbox.write(name, pdf(&pages));
    let mut command = sandbox.command(&format!("{SEGMENT} --threshold 0"));
    let piped = Run::of(command.stdin(File::open(sandbox.path().join(name)).unwrap())).json();
    let named = Run::of(command.args(["--", name])).json();
    assert_eq!(named["source"], name);
    assert_eq!(each(&named, "content"), pages);
    assert_eq!(each(&named, "page"), [1, 2]);
    assert_eq!(piped["segments"], named["segments"]);

    sandbox.write("scan.pdf", pdf(&[""])).write("cut.pdf", "%PDF-1.7");
    sandbox.run(&format!("{SEGMENT} scan.pdf")).fails(1, "scan.pdf is a PDF file with no text");
    sandbox.run(&format!("{SEGMENT} cut.pdf")).fails(1, "`pdftotext` could not read cut.pdf");
}

#[test]
fn what_pandoc_writes_is_read_with_its_headings() {
    if !is_installed("pandoc") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.md", "# Bees\n\nThey make *crème* honey.\n\n## Hives\n\nA hive is warm.\n");
    std::fs::create_dir(sandbox.path().join("d")).unwrap();
    let names = ["d/a.docx", "d/a.epub", "d/a.ipynb", "d/a.odt", "d/a.org", "d/a.rtf"];
    for name in names {
        let mut pandoc = Command::new("pandoc");
        Run::of(pandoc.args(["-s", "a.md", "-o", name]).current_dir(sandbox.path())).succeeds();
    }
    let documents = sandbox.run(&format!("{SEGMENT} d --at-headings 2")).json();
    assert_eq!(documents.as_array().unwrap().len(), names.len());
    for document in documents.as_array().unwrap() {
        let contents = ["Bees\n\nThey make crème honey.", "Hives\n\nA hive is warm."];
        assert_eq!(each(document, "content"), contents, "{}", document["source"]);
        assert_eq!(each(document, "headings")[1], json!(["Bees", "Hives"]));
    }
}

#[test]
fn text_that_pandoc_reads_loses_its_marks_unless_it_is_named_as_text() {
    if !is_installed("pandoc") {
        return;
    }
    for (file, mark) in [("doc.rtf", "rtf1"), ("notes.org", "* ")] {
        let content = whole_content(file);
        assert!(content.contains("compost") && !content.contains(mark), "{content}");
        assert!(segment_case(&format!("{file} --input text")).succeeds().contains(mark));
    }
}

/// The content of `markdown`, once pandoc has saved it under this name.
fn content_by_way_of(name: &str, markdown: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", markdown);
    let mut pandoc = Command::new("pandoc");
    Run::of(pandoc.args(["-s", "a.md", "-o", name]).current_dir(sandbox.path())).succeeds();
    let document = sandbox.run(&format!("{SEGMENT} {name} --segments 1")).json();
    each(&document, "content")[0].as_str().unwrap().to_owned()
}

#[test]
fn formulas_quotations_and_a_title_page_come_through_pandoc() {
    if !is_installed("pandoc") {
        return;
    }
    for name in ["a.docx", "a.ipynb", "a.org"] {
        let content = content_by_way_of(name, r"Let $xy = ab$ and $\frac{a}{b}$ be.");
        assert_eq!(content, r"Let $xy = ab$ and $\frac{a}{b}$ be.", "{name}");
    }
    assert_eq!(content_by_way_of("a.rtf", "“Zoé” said ‘so’—twice."), "“Zoé” said ‘so’—twice.");

    let paper = "---\ntitle: Hives\nsubtitle: A study\nauthor: [Ann, Bo]\ndate: Last May\n\
        abstract: Wax melts.\n---\n# Bees\nThey fly.";
    let content = content_by_way_of("a.docx", paper);
    let paragraphs: Vec<_> = content.split("\n\n").collect();
    assert_eq!(paragraphs, ["A study", "Ann", "Bo", "Last May", "Wax melts.", "Bees", "They fly."]);
}

#[test]
fn a_table_keeps_every_cell() {
    for (name, table, content) in [
        ("a.csv", "a,b\nc,d,e\nf", "| a | b |  |\n| c | d | e |\n| f |  |  |"),
        ("a.csv", "a;b\r\nc, d;\"e;\r\nf\"\r\n", "| a | b |\n| c, d | e; f |"),
        ("a.csv", "sep=;\na,b;c\n", "| a,b | c |"),
        ("a.tsv", "a\tb\n\"2*3*4\t<b>x|y</b>", "| a | b |\n| \"2*3*4 | <b>x\\|y</b> |"),
    ] {
        let document = Sandbox::new().write(name, table).run(&format!("{SEGMENT} {name}")).json();
        assert_eq!(each(&document, "content"), [content], "{table}");
    }
}

#[test]
fn a_document_cannot_include_another_file() {
    if !is_installed("pandoc") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("other.txt", "Private words.");
    sandbox.write("a.org", "Bees fly.\n\n#+INCLUDE: \"other.txt\"\n");
    let output = sandbox.run(&format!("{SEGMENT} a.org")).out;
    assert!(output.contains("Bees fly.") && !output.contains("Private"), "{output}");
}

#[test]
fn a_missing_program_is_an_error_that_says_how_to_install_it() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.pdf", pdf(&["Bees fly."])).write("d/b.rtf", "{\\rtf1 Bees fly.}");
    sandbox.write("d/c.md", "Bees fly.");
    let run = Run::of(sandbox.command(&format!("{SEGMENT} d")).env("PATH", sandbox.path()));
    run.fails(
        1,
        "a.pdf is a PDF file, which dsgseg reads with `pdftotext`, and that is not installed",
    );
    run.fails(1, "apt install poppler-utils");
    run.fails(1, "apt install pandoc");
    assert_eq!(
        each(&serde_json::from_str::<Value>(&run.out).unwrap()[0], "content"),
        ["Bees fly."]
    );
}
