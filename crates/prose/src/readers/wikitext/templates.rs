//! Templates. Their definitions are on other pages, so a template is seen as the values that it is given.

use std::ops::Range;

use dsgseg_corpus::text::trimmed;

use super::Reader;
use crate::readers::is_in;

/// Notices to editors, pointers to other pages, and switches. A name that ends in `*` stands for all that
/// start so.
const UNSEEN: &str = "about|anchor|authority control|citation needed|clarify|cleanup*|clear|clear left|\
    clear right|cn|col|col-*|columns|commons|commons and category|commons category*|dead link|\
    defaultsort:*|details|disambiguation|displaytitle:*|distinguish|div col*|dubious|fact|\
    featured article|flagicon*|for|for multi|further|further information|geo|hatnote|link fa|link ga|\
    main|main article|main category|more citations needed*|more footnotes*|other people|other places|\
    other uses*|pagebanner|portal|portal bar|pp|pp-*|r|r from *|r to *|redirect*|refbegin|refend|\
    refimprove*|rp|see|see also|sfn|sfnm|sfnp|short description|sister project links|toc|toc *|\
    unreferenced*|update|update after|update inline|use dmy dates|use mdy dates|when|which|who|\
    wikibooks*|wikiquote*|wikisource*|wiktionary*|-";
/// Templates that hold a footnote.
const NOTES: &str = "efn refn efn-ua efn-lr notetag #tag:ref";
/// The named values of a citation that say what is cited.
const CITED: &str = "title chapter author first last quote work journal publisher year date";
/// Named values that say how a template looks, or when it was put there.
const SETTINGS: &str = "image logo width height size align style class color colour link alt url abbr \
    disp lk sp adj sigfig df mf group upright px map flag file filename direction pos";
/// Templates that stand for a sign.
const SIGNS: [(&str, &str); 10] = [
    ("ndash", "–"),
    ("snd", " – "),
    ("spaced ndash", " – "),
    ("mdash", "—"),
    ("nbsp", " "),
    ("!", "|"),
    ("=", "="),
    ("'", "'"),
    ("'s", "'s"),
    ("pi", "π"),
];

/// A value, with its name unless that is only its number.
type Parameter = (Option<Range<usize>>, Range<usize>);

fn is_unseen(name: &str) -> bool {
    let matches = |known: &str| match known.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == known,
    };
    name.ends_with("-stub") || UNSEEN.split('|').any(matches)
}

impl Reader<'_> {
    pub(super) fn template(&mut self, outer: Range<usize>) {
        let parts = self.split("|", outer.start + 2..outer.end - 2);
        let head = trimmed(self.source, parts[0].clone());
        let name = &self.source[head.clone()];
        let name = name[..name.floor_char_boundary(60)].to_lowercase().replace('_', " ");
        let first_word = name
            .split([' ', ':', '-', '\n', '<'])
            .next()
            .filter(|word| !word.is_empty())
            .unwrap_or(&name);
        let parameters: Vec<_> =
            parts[1..].iter().map(|part| self.parameter(part.clone())).collect();
        let unnamed =
            parameters.iter().filter(|(name, _)| name.is_none()).map(|(_, value)| value.clone());
        let unnamed: Vec<_> = unnamed.collect();
        let word = |at: usize| unnamed.get(at).map_or("", |value| &self.source[value.clone()]);
        let first = |count: usize| &unnamed[..count.min(unnamed.len())];

        if let Some((_, sign)) = SIGNS.iter().find(|(known, _)| *known == name) {
            return self.tree.replace(outer, sign);
        }
        match &*name {
            "convert" | "cvt" => {
                // A range has a word between its numbers, and a height may be in feet and inches.
                let is_number = |at| word(at).starts_with(|c: char| c.is_ascii_digit());
                let is_long = is_number(2) && !word(3).is_empty();
                self.values(first(if is_long { 4 } else { 2 }), " ");
            }
            "lang" | "transl" | "transliteration" | "color" | "sort" => {
                self.values(&unnamed[unnamed.len().saturating_sub(1)..], "");
            }
            "ill" | "abbr" | "nihongo" => self.values(first(1), ""),
            "frac" | "sfrac" | "fraction" => self.fraction(&outer, &unnamed),
            "sup" | "sub" | "s" | "strike" | "del" | "e" | "10^" => {
                let (element, is_power) =
                    if is_in("e 10^", &name) { ("sup", true) } else { (&*name, false) };
                self.tree.replace(outer.start..head.end, if is_power { "×10" } else { "" });
                self.tree.open(element, head.end..head.end);
                self.values(first(1), "");
                self.tree.close(element, outer.end);
            }
            "chem" => self.values(&unnamed, ""),
            "val" => {
                self.values(first(1), "");
                for (name, value) in &parameters {
                    match name.clone().map(|name| (&self.source[name.clone()], name)) {
                        Some(("e", name)) => self.tree.replace(name, "×10^"),
                        Some(("u" | "ul", name)) => self.tree.space(name.start),
                        _ => continue,
                    }
                    self.inline(value.clone());
                }
            }
            _ if first_word == "ipac" => self.values(&unnamed, ""),
            _ if is_in(NOTES, &name) => {
                self.tree.open_note(outer.start..head.end);
                self.values(&unnamed, " ");
                self.tree.close_note(outer.end);
            }
            _ if is_unseen(&name) => {}
            _ if is_in("cite citation", first_word) && unnamed.iter().all(Range::is_empty) => {
                let is_cited = |name: &Range<usize>| {
                    is_in(CITED, self.source[name.clone()].trim_end_matches(char::is_numeric))
                };
                let cited =
                    parameters.iter().filter(|(name, _)| name.as_ref().is_some_and(is_cited));
                self.values(&cited.map(|(_, value)| value.clone()).collect::<Vec<_>>(), ", ");
            }
            // Footnotes may be defined inside the template that lists them.
            "reflist" | "notelist" => {
                let is_list = |name: &Range<usize>| is_in("refs notes", &self.source[name.clone()]);
                let lists =
                    parameters.iter().filter(|(name, _)| name.as_ref().is_some_and(is_list));
                self.values(&lists.map(|(_, value)| value.clone()).collect::<Vec<_>>(), " ");
            }
            _ if self.is_alone(&outer) => self.template_box(outer, &parameters),
            // A notice to editors says when it was put there.
            _ if unnamed.is_empty()
                && parameters.iter().any(|(name, _)| {
                    name.clone().is_some_and(|name| &self.source[name] == "date")
                }) => {}
            _ => {
                let seen = parameters
                    .iter()
                    .filter(|parameter| self.is_seen(parameter))
                    .map(|(_, value)| value.clone());
                let seen: Vec<_> = seen.collect();
                // The name is a part of the sentence in `{{circa|1900}}`, and all of it in `{{USA}}`.
                if seen.is_empty()
                    || is_in("as circa c.", first_word)
                    || name.ends_with(['$', '£', '€'])
                {
                    self.inline(head.clone());
                    self.tree.replace(head.end..head.end, if seen.is_empty() { "" } else { " " });
                }
                self.values(&seen, " ");
            }
        }
    }

    fn parameter(&self, part: Range<usize>) -> Parameter {
        let Some(sign) = self.find(&["="], part.clone()) else {
            return (None, trimmed(self.source, part));
        };
        let name = trimmed(self.source, part.start..sign);
        let is_number = self.source[name.clone()].bytes().all(|byte| byte.is_ascii_digit());
        ((!is_number).then_some(name), trimmed(self.source, sign + 1..part.end))
    }

    fn is_seen(&self, (name, value): &Parameter) -> bool {
        let is_setting = |name: &Range<usize>| {
            let name = self.source[name.clone()].trim_end_matches(char::is_numeric);
            name.ends_with("style")
                || is_in(SETTINGS, name.rsplit(['_', ' ', '-']).next().unwrap_or(name))
        };
        !value.is_empty() && !name.as_ref().is_some_and(is_setting)
    }

    /// A template on lines of its own, such as an infobox or a quotation, is a line for each value.
    fn template_box(&mut self, outer: Range<usize>, parameters: &[Parameter]) {
        let is_date =
            |(name, _): &Parameter| name.clone().is_some_and(|name| &self.source[name] == "date");
        let seen: Vec<_> = parameters.iter().filter(|parameter| self.is_seen(parameter)).collect();
        if seen.iter().all(|parameter| is_date(parameter)) {
            return;
        }
        self.tree.open("figure", outer.start..outer.start);
        for (name, value) in seen {
            let start = name.as_ref().unwrap_or(value).start;
            self.tree.open("div", start..start);
            if let Some(name) = name {
                self.inline(name.clone());
                self.tree.replace(name.end..name.end, ": ");
            }
            self.value(value.clone());
            self.tree.close("div", value.end);
        }
        self.tree.close("figure", outer.end);
    }

    /// `{{frac|2}}` is 1/2, and `{{frac|3|1|2}}` is 3 1/2.
    fn fraction(&mut self, outer: &Range<usize>, parts: &[Range<usize>]) {
        let (whole, fraction) = parts.split_at(parts.len().saturating_sub(2));
        self.values(whole, " ");
        if !whole.is_empty() || self.source[..outer.start].ends_with(char::is_numeric) {
            self.tree.space(whole.last().map_or(outer.start, |part| part.end));
        }
        if let [below] = fraction {
            self.tree.replace(outer.start..below.start, "1/");
        }
        self.values(fraction, "/");
    }

    fn values(&mut self, values: &[Range<usize>], between: &str) {
        for (place, value) in values.iter().filter(|value| !value.is_empty()).enumerate() {
            self.tree.replace(value.start..value.start, if place > 0 { between } else { "" });
            self.value(value.clone());
        }
    }

    /// A value may be a list.
    fn value(&mut self, value: Range<usize>) {
        match self.find(&["\n*", "\n#", "\n{|", "\n:"], value.clone()) {
            Some(_) => self.lines(value),
            None => self.inline(value),
        }
    }
}
