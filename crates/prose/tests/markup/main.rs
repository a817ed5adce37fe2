//! What each markup's reader keeps and drops.

mod nested;
mod pages;
mod timed;

use std::collections::BTreeMap;

use dsgseg_prose::{Markup, Prose};

fn content(markup: Markup, text: &str) -> String {
    Prose::read(text, markup).content(0..text.len())
}

#[test]
fn each_text_has_its_content_with_each_kind_of_line_end() {
    type Groups = BTreeMap<String, Vec<(String, String)>>;
    let markups: BTreeMap<String, Groups> = toml::from_str(include_str!("content.toml")).unwrap();
    let mut faults = Vec::new();
    for (markup, groups) in &markups {
        for (group, cases) in groups {
            for (text, expected) in cases {
                for text in ["\n", "\r\n", "\r"].map(|line_end| text.replace('\n', line_end)) {
                    let found = content(markup.parse().unwrap(), &text);
                    if found.replace("\r\n", "\n").replace('\r', "\n") != *expected {
                        faults.push(format!(
                            "{markup}.{group}: {text:?}\n  gives {found:?}\n    not {expected:?}"
                        ));
                    }
                }
            }
        }
    }
    assert!(markups.len() == 5 && faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn structure_outlasts_any_depth() {
    let page = "<div><b>".repeat(2000) + "<h2>Bees</h2><table><td>20<td>10</table>";
    assert!(content(Markup::Html, &page).replace("| ", "").starts_with("Bees\n\n20 10"));
}

#[test]
fn marks_that_are_unclosed_or_too_deep_are_text() {
    let deep = "{{a|".repeat(5000) + "core" + &"}}".repeat(5000);
    assert!(content(Markup::Wikitext, &deep).contains("core"));
    for mark in ["{{", "{{{", "{{a|", "[[a|", "<ref>", "{{a|[[b| ]]", "\n{|\n|", "<!--"] {
        let page = format!("{}\n\nIt [[rain|rains]].{{{{cite}}}}<ref name=a />", mark.repeat(600));
        assert!(content(Markup::Wikitext, &page).contains("It rains."), "{mark}");
    }
}
