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

struct Parameter<'a> {
    /// Its name, or nothing if it has none or only a number.
    key: &'a str,
    /// The bytes of that name, or else the start of the value.
    name: Range<usize>,
    value: Range<usize>,
}

impl Parameter<'_> {
    fn is_seen(&self) -> bool {
        let key = self.key.trim_end_matches(char::is_numeric);
        let last_word = key.rsplit(['_', ' ', '-']).next().unwrap_or(key);
        !self.value.is_empty() && !key.ends_with("style") && !is_in(SETTINGS, last_word)
    }
}

fn is_unseen(name: &str) -> bool {
    let matches = |known: &str| match known.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == known,
    };
    name.ends_with("-stub") || UNSEEN.split('|').any(matches)
}

impl<'a> Reader<'a> {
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
        let values_of = |is_wanted: fn(&Parameter) -> bool| -> Vec<_> {
            parameters
                .iter()
                .filter(|each| is_wanted(each))
                .map(|each| each.value.clone())
                .collect()
        };
        let unnamed = values_of(|each| each.key.is_empty());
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
                for Parameter { key, name, value } in &parameters {
                    match *key {
                        "e" => self.tree.replace(name.clone(), "×10^"),
                        "u" | "ul" => self.tree.space(name.start),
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
                let cited =
                    values_of(|each| is_in(CITED, each.key.trim_end_matches(char::is_numeric)));
                self.values(&cited, ", ");
            }
            // Footnotes may be defined inside the template that lists them.
            "reflist" | "notelist" => {
                self.values(&values_of(|each| is_in("refs notes", each.key)), " ")
            }
            _ if self.is_alone(&outer) => self.template_box(outer, &parameters),
            // A notice to editors says when it was put there.
            _ if unnamed.is_empty() && parameters.iter().any(|each| each.key == "date") => {}
            _ => {
                let seen = values_of(|each| each.is_seen());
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

    fn parameter(&self, part: Range<usize>) -> Parameter<'a> {
        let sign = self.find(&["="], part.clone());
        let value = trimmed(self.source, sign.map_or(part.start, |sign| sign + 1)..part.end);
        let name = trimmed(self.source, part.start..sign.unwrap_or(part.start));
        let key = &self.source[name.clone()];
        if key.bytes().all(|byte| byte.is_ascii_digit()) {
            return Parameter { key: "", name: value.start..value.start, value };
        }
        Parameter { key, name, value }
    }

    /// A template on lines of its own, such as an infobox or a quotation, is a line for each value.
    fn template_box(&mut self, outer: Range<usize>, parameters: &[Parameter]) {
        let seen = parameters.iter().filter(|each| each.is_seen());
        if seen.clone().all(|each| each.key == "date") {
            return;
        }
        self.tree.open("figure", outer.start..outer.start);
        for Parameter { key, name, value } in seen {
            self.tree.open("div", name.start..name.start);
            if !key.is_empty() {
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
