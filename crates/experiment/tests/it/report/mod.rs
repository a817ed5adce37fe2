//! Tables, comparisons and the page, from records that are made up so that the right figures can
//! be worked out by hand.

mod choosing;
mod compare;
mod escaping;
mod for_a_paper;
mod lab;
mod page;
mod tables;

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[track_caller]
fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "`{part}` in:\n{text}");
}
