//! `dsgseg import`.

use std::fs;
use std::io::Write;

use crate::support::{Sandbox, TOPICS};

/// The three topics under headings, each of which `heading` writes.
fn page(number: usize, heading: fn(&str) -> String) -> String {
    let sections = ["Bees", "Ships", "Coffee"].iter().zip(TOPICS);
    let sections =
        sections.map(|(title, topic)| format!("{}\n\n{}\n\n", heading(title), topic.join(" ")));
    format!("This is page {number} of the set.\n\n{}", String::from_iter(sections))
}

fn markdown(number: usize) -> String {
    format!("# Title\n\n{}", page(number, |title| format!("## {title}")))
}

/// The name and text of each file in a corpus, in order.
fn files(sandbox: &Sandbox, corpus: &str) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for split in ["train", "dev", "test"] {
        for file in
            sandbox.path().join(corpus).join(split).read_dir().into_iter().flatten().flatten()
        {
            files.push((
                format!("{split}/{}", file.file_name().display()),
                fs::read_to_string(file.path()).unwrap(),
            ));
        }
    }
    files.sort();
    files
}

#[test]
fn every_markup_gives_the_same_document_however_it_was_saved() {
    let sections = ["Bees", "Ships", "Coffee"].iter().zip(TOPICS);
    let sections =
        sections.map(|(title, topic)| format!("========,2,{title}.\n{}\n", topic.join("\n")));
    let expected =
        format!("========,1,preface.\nThis is page 1 of the set.\n{}", String::from_iter(sections));
    for (name, text) in [
        ("a.md", markdown(1)),
        ("a.MD", format!("\u{feff}{}", markdown(1).replace('\n', "\r\n"))),
        ("a.html", page(1, |title| format!("<h3>{title}</h3>"))),
        ("a.rst", page(1, |title| format!("{title}\n======"))),
        ("a.tex", page(1, |title| format!("\\section{{{title}}}"))),
        ("a.wiki", page(1, |title| format!("== {title} =="))),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(name, text).run(&format!("import {name} --out c")).succeeds();
        let files = files(&sandbox, "c");
        assert!(files[0].0.starts_with("train/"), "{name}");
        assert_eq!(files[0].1, expected, "{name}");
    }
}

#[test]
fn what_is_left_out_is_reported_and_a_small_corpus_has_all_splits() {
    let sandbox = Sandbox::new();
    for number in 0..3 {
        sandbox.write(&format!("in/{number}/README.md"), markdown(number));
    }
    sandbox.write("in/copy.md", markdown(0)).write("in/flat.md", "No heading is here.");
    sandbox
        .write("in/logo.png", b"\0")
        .write("in/zip.md", b"PK\x03\x04\0\0")
        .write("in/.git/a.md", markdown(9));
    let run = sandbox.run("import in --out c");
    for words in [
        "3: 1 train, 1 dev, 1 test",
        "36 in 9 segments",
        "copy.md: the same",
        "flat.md: fewer",
        "logo.png: not a",
        "zip.md is a binary",
    ] {
        assert!(run.succeeds().contains(words), "{words}: {}", run.out);
    }
    assert_eq!(
        fs::read_to_string(sandbox.path().join("c/documents.csv")).unwrap().lines().count(),
        8
    );
    assert_eq!(sandbox.run("stats c/dev --json").json()["segments"], 3);

    sandbox.run("import in --out c").fails(1, "not an empty folder");
    sandbox.run("import in/flat.md --out d").fails(1, "nothing was written");
    sandbox.run("import in nowhere --out d").fails(1, "cannot read nowhere");
    sandbox.run("stats in").fails(1, "dsgseg import in");
    let names = sandbox.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.count(), 2);
}

#[test]
fn splits_follow_the_seed_and_survive_new_documents() {
    let sandbox = Sandbox::new();
    for number in 0..150 {
        sandbox.write(&format!("in/{number:03}.md"), markdown(number));
    }
    let import = |out: &str, flags: &str| {
        sandbox.run(&format!("import in --out {out} {flags}")).succeeds();
        files(&sandbox, out)
    };
    let (all, some) = (import("a", ""), import("b", "--limit 120"));
    assert_eq!([all.len(), some.len()], [150, 120]);
    assert!(some.iter().all(|file| all.contains(file)) && all != import("c", "--seed 1"));
    assert!((5..30).contains(&all.iter().filter(|(name, _)| name.starts_with("test/")).count()));
}

#[test]
fn the_level_says_which_headings_cut() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.md",
        markdown(0).replace("## Ships", "### Ships") + "## References\n\nLee wrote it.",
    );
    for (flag, segments) in [("", 2), ("--level=3", 3)] {
        sandbox.run(&format!("import a.md --out c{segments} {flag}")).succeeds();
        let stats = sandbox.run(&format!("stats c{segments}/train --json")).json();
        assert_eq!([&stats["segments"], &stats["sentences"]], [segments, 12]);
    }
}

#[test]
fn a_dump_is_read_across_its_streams_and_refused_if_it_is_cut_short() {
    let entry = |title: &str, fields: &str, text: &str| {
        format!(
            "<page><title>{title}</title>{fields}<revision><text>{text}</text></revision></page>\n"
        )
    };
    let article = page(0, |title| {
        format!("== {title} ==\n[[Datei:a|mini|Ein [[Bild]] davon.]]&lt;ref&gt;No.&lt;/ref&gt;")
    });
    let parts = [
        "<mediawiki xml:lang=\"de\"><siteinfo><namespace key=\"6\">Datei</namespace></siteinfo>\n"
            .to_owned(),
        entry("Talk:A", "<ns>1</ns>", &article)
            + &entry("B", "<ns>0</ns><redirect title=\"A\" />", "#REDIRECT [[A]]"),
        entry("A &amp; B", "<ns>0</ns>", &article),
        "</mediawiki>".to_owned(),
    ];
    let stream = |part: &String| {
        let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        encoder.write_all(part.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let sandbox = Sandbox::new();
    let run = sandbox
        .write("w.xml.bz2", Vec::from_iter(parts.iter().flat_map(stream)))
        .run("import w.xml.bz2 --out c");
    assert!(
        run.succeeds().contains("Talk:A: not an article") && run.out.contains("B: a redirect"),
        "{}",
        run.out
    );
    let [(name, text)] = &files(&sandbox, "c")[..] else { panic!("one document") };
    assert!(
        name.starts_with("train/a-b-") && !text.contains("Bild") && !text.contains("No."),
        "{text}"
    );

    sandbox
        .write("cut.xml", parts[..3].concat())
        .run("import cut.xml --out d")
        .fails(1, "cut short");
    assert!(!sandbox.path().join("d").exists());
}
