//! The bullets and numbers of list items.

use super::element::{Element, MARKER, Role};
use super::nodes::{Id, Nodes};

/// Counts the items of one list.
pub(super) struct Counter {
    /// `1`, `a`, `A`, `i` or `I`, as in HTML's `type`; `None` for bullets.
    style: Option<char>,
    next: i64,
    step: i64,
}

impl Counter {
    pub(super) fn new(nodes: &Nodes, id: Id, list: &Element) -> Self {
        let style = list.get("type").and_then(|kind| kind.chars().next()).unwrap_or('1');
        let items = nodes[id].children.iter().filter_map(|child| nodes.element(*child));
        let (first, step) = match list.get("reversed") {
            Some(_) => (items.filter(|item| item.role == Role::Item).count() as i64, -1),
            None => (1, 1),
        };
        let next = list.number("start").map_or(first, i64::from);
        Self { style: (list.name() == "ol").then_some(style), next, step }
    }

    /// The marker of the next item, with a space after it.
    pub(super) fn marker(&mut self, item: &Element) -> String {
        let number = item.number("value").map_or(self.next, i64::from);
        self.next = number + self.step;
        let numeral = match (item.get(MARKER), self.style) {
            (Some(""), _) => return String::new(),
            (Some(marker), _) => return format!("{marker} "),
            (_, None) => return "- ".into(),
            (_, Some('a' | 'A')) if (1..=26).contains(&number) => {
                char::from(b'a' + number as u8 - 1).into()
            }
            (_, Some('i' | 'I')) if (1..4000).contains(&number) => roman(number as usize),
            _ => number.to_string(),
        };
        match self.style {
            Some('A' | 'I') => format!("{}. ", numeral.to_uppercase()),
            _ => format!("{numeral}. "),
        }
    }
}

fn roman(mut number: usize) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut numeral = String::new();
    for (value, letters) in values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        numeral += &letters.repeat(number / value);
        number %= value;
    }
    numeral
}
