//! MathML, as one line of text.

use super::element::Role;
use super::nodes::{Id, Nodes};
use crate::readers::entities::decoded;

/// Below this depth, the parts of a formula are only listed.
const MAX_DEPTH: usize = 32;

/// The formula's TeX if its author gave that, or else a line such as `(a+b)/2`.
pub(super) fn as_line(nodes: &Nodes, math: Id, text: &str) -> String {
    let is_tex =
        |id: &Id| nodes.element(*id).is_some_and(|it| it.has("encoding", "application/x-tex"));
    let tex = nodes.descendants(math).find(is_tex).map(|id| words(nodes, id, text));
    let stated = tex.or_else(|| Some(nodes.element(math)?.get("alttext")?.to_owned()));
    stated.filter(|tex| !tex.trim().is_empty()).unwrap_or_else(|| line(nodes, math, text, 0))
}

/// Whether a power or an index needs no brackets: it is one number or one word, with any sign.
pub(super) fn is_simple(part: &str) -> bool {
    let bare = part.trim().trim_matches(['+', '-', '−', '–']);
    let is_number = bare.chars().all(|c| c.is_ascii_digit() || c == '.');
    is_number || bare.chars().all(char::is_alphabetic) || bare.chars().count() == 1
}

fn line(nodes: &Nodes, id: Id, text: &str, depth: usize) -> String {
    let Some(element) = nodes.element(id).filter(|_| depth < MAX_DEPTH) else {
        return words(nodes, id, text).trim().to_owned();
    };
    match element.name() {
        _ if element.role == Role::Hidden => return String::new(),
        "annotation" | "annotation-xml" | "mphantom" => return String::new(),
        "mspace" => return " ".into(),
        "mtext" => return words(nodes, id, text),
        "mi" | "mn" | "mo" | "ms" => {
            // These four mark a product or a call, and show nothing.
            return words(nodes, id, text)
                .trim()
                .replace(|c| ('\u{2061}'..='\u{2064}').contains(&c), " ");
        }
        _ => {}
    }
    let parts =
        nodes[id].children.iter().map(|&child| (child, line(nodes, child, text, depth + 1)));
    let parts = parts.filter(|(child, part)| !part.is_empty() || nodes.element(*child).is_some());
    let parts: Vec<_> = parts.map(|(_, part)| part).collect();
    let group = |part: &str| {
        if is_simple(part) { part.trim().to_owned() } else { format!("({})", part.trim()) }
    };
    match (element.name(), &parts[..]) {
        ("mfrac", [above, below]) => format!(" {}/{} ", group(above), group(below)),
        ("msup" | "mover", [base, power]) => format!("{base}^{}", group(power)),
        ("msub" | "munder", [base, index]) => format!("{base}_{}", group(index)),
        ("msubsup" | "munderover", [base, index, power]) => {
            format!("{base}_{}^{}", group(index), group(power))
        }
        ("mroot", [base, degree]) => format!("{}^(1/{})", group(base), group(degree)),
        ("msqrt", _) => format!("√({})", joined(&parts)),
        ("mfenced", _) => {
            let [open, close] = [("open", "("), ("close", ")")]
                .map(|(name, usual)| element.get(name).unwrap_or(usual));
            format!("{open}{}{close}", parts.join(", "))
        }
        ("mtable", _) => parts.join("; "),
        ("mtr" | "mlabeledtr" | "mmultiscripts", _) => parts.join(" "),
        _ => joined(&parts),
    }
}

/// A space keeps two numbers apart, and the name of a function from its argument.
fn joined(parts: &[String]) -> String {
    let (mut line, mut is_name) = (String::new(), false);
    for part in parts {
        let is_digit = |c: char| c.is_ascii_digit();
        if line.ends_with(is_digit) && part.starts_with(is_digit)
            || is_name && part.starts_with(char::is_alphanumeric)
        {
            line.push(' ');
        }
        line += part;
        is_name = part.chars().count() > 1 && part.chars().all(char::is_lowercase);
    }
    line
}

/// All the text below a node.
pub(super) fn words(nodes: &Nodes, id: Id, text: &str) -> String {
    let texts = nodes.descendants(id).filter_map(|id| nodes[id].data.text(text, &nodes[id].source));
    texts.map(decoded).collect()
}
