//! The parts of a web page that belong to its site: menus, banners and footers.

use crate::readers::is_in;
use crate::readers::tree::{Element, Nodes, ROOT, Role, Summary};

/// Words in a class or an id that mark a menu, if most of the element's text is links.
const MENU_WORDS: &str = "nav navbar navbox navigation menu menubar breadcrumb breadcrumbs sidebar \
    footer masthead pagination pager skip skiplink";
/// Words that are enough by themselves, outside the `<main>` of a page that has one.
const SITE_WORDS: &str = "footer cookie cookies consent copyright";
/// In these, a header or a footer is the text's own.
const SECTIONS: &str = "article section blockquote figure aside details";

/// A page's header with more bytes than this, outside its links, has something to say.
const SHORT_BANNER: usize = 150;

/// Where an element stands.
#[derive(Clone, Copy, Default)]
struct Context {
    is_in_main: bool,
    is_in_section: bool,
    /// Whether it is in a heading or among running words, where a link is part of the text.
    is_in_text: bool,
    is_in_banner: bool,
}

/// Hides them.
pub(super) fn hide(nodes: &mut Nodes) {
    let Some(page) = nodes.element(ROOT).map(|root| root.summary) else { return };
    let mut waiting = vec![(ROOT, Context::default())];
    while let Some((id, mut context)) = waiting.pop() {
        let Some(element) = nodes.element(id).filter(|element| element.role != Role::Hidden) else {
            continue;
        };
        context.is_in_main |= element.is_main();
        if !element.is_main() && !element.summary.has_main && is_menu(element, context, page) {
            nodes.element_mut(id).role = Role::Hidden;
            continue;
        }
        context.is_in_banner |= is_banner(element, context);
        context.is_in_section |= is_in(SECTIONS, element.name());
        context.is_in_text |=
            matches!(element.role, Role::Heading(_)) || element.summary.has_own_text;
        waiting.extend(nodes[id].children.iter().map(|child| (*child, context)));
    }
}

fn is_menu(element: &Element, context: Context, page: Summary) -> bool {
    let holds = element.summary;
    let is_links = 2 * holds.linked > holds.text || element.role == Role::Link;
    let is_most_of_page = 2 * (holds.text - holds.linked) > page.text - page.linked;
    let is_outside_main = page.has_main && !context.is_in_main;
    let is_own = context.is_in_main || context.is_in_section;
    // An element that is left open takes in the text after it.
    let has_swallowed = element.end.is_none() && !is_links;
    match element.name() {
        "nav" => !has_swallowed,
        "footer" if !is_own && !has_word(element, "footnotes") => !has_swallowed,
        "select" => true,
        "noscript" => !is_most_of_page,
        "button" => {
            has_word(element, "copy close dismiss") || is_outside_main && !context.is_in_text
        }
        _ if element.has("role", "navigation contentinfo search menu menubar") => !is_most_of_page,
        // With one `<h1>` elsewhere, a short header names the site and not the text.
        _ if is_banner(element, context) && page.h1s == holds.h1s + 1 => {
            let is_short = holds.text - holds.linked <= SHORT_BANNER && !has_word(element, "title");
            is_short && !has_swallowed && (is_outside_main || holds.h1s > 0)
        }
        _ if holds.h1s > 0 || matches!(element.role, Role::Heading(_)) => false,
        _ if is_outside_main && has_word(element, SITE_WORDS) => !is_most_of_page,
        _ if !is_links || holds.text == 0 || context.is_in_text => false,
        _ if is_outside_main || context.is_in_banner => true,
        _ => has_word(element, MENU_WORDS) && !holds.has_heading || element.has("class", "navbox"),
    }
}

/// Whether it is the header of the whole page.
fn is_banner(element: &Element, context: Context) -> bool {
    element.has("role", "banner")
        || element.name() == "header" && !context.is_in_main && !context.is_in_section
}

/// Whether its class or its id has one of these words, as `site-footer` has `footer`.
fn has_word(element: &Element, words: &str) -> bool {
    let names = ["class", "id"].into_iter().filter_map(|attribute| element.get(attribute));
    let mut parts = names.flat_map(|names| names.split([' ', '-', '_']));
    parts.any(|part| words.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case(part)))
}
