//! Links in wikitext, and the pictures and categories that are written like them.

use std::ops::Range;

use super::Reader;
use crate::readers::is_in;

const MEDIA: &str = "jpg jpeg png svg gif tif tiff ogg ogv webm webp pdf";
/// The options of a picture that take no value.
const PLACINGS: &str = "thumb thumbnail frame framed frameless border left right center centre none \
    upright baseline middle sub super top text-top bottom text-bottom mini miniatur links rechts \
    hochkant vignette gauche droite";
/// And those that take one.
const SETTINGS: &str = "alt link upright page class lang thumb hochkant";

impl Reader<'_> {
    /// `[[page|label]]`
    pub(super) fn link(&mut self, outer: Range<usize>) {
        let inner = outer.start + 2..outer.end - 2;
        let bar = self.find(&["|"], inner.clone());
        let target = self.source[inner.start..bar.unwrap_or(inner.end)].trim();
        // No page has such a name, so the brackets are mistakes that happen to pair.
        if target[..target.floor_char_boundary(300)].contains(['\n', '[']) || target.len() > 300 {
            self.tree.show(outer.start..inner.start);
            self.lines(inner.clone());
            return self.tree.show(inner.end..outer.end);
        }
        if let Some((prefix, name)) =
            target.split_once(':').filter(|(prefix, _)| !prefix.is_empty())
        {
            let is_among = |english, own: &[String]| {
                let prefix = prefix.trim().to_lowercase();
                is_in(english, &prefix) || own.contains(&prefix)
            };
            // A picture's prefix may be one that this wiki has not told.
            let extension = name.rsplit('.').next().unwrap_or_default().to_lowercase();
            if is_among("file image", &self.wiki.files)
                || is_in(MEDIA, &extension) && name.contains('.')
            {
                return self.picture(outer, inner);
            }
            let code = prefix.split('-').next().unwrap_or_default();
            let is_language = (2..=3).contains(&code.len())
                && code.bytes().all(|byte| byte.is_ascii_lowercase())
                || prefix == "simple";
            if is_among("category", &self.wiki.categories)
                || is_language && bar.is_none() && prefix != "doi"
            {
                return;
            }
        }
        let label = match bar.filter(|bar| bar + 1 < inner.end) {
            Some(bar) => bar + 1..inner.end,
            None => {
                inner.start + usize::from(self.source[inner.clone()].starts_with(':'))
                    ..bar.unwrap_or(inner.end)
            }
        };
        self.label(outer, label);
    }

    /// `[address label]`. With no label, a reader sees only a number.
    pub(super) fn address(&mut self, outer: Range<usize>) {
        if let Some(space) = self.find(&[" "], outer.start + 1..outer.end - 1) {
            self.label(outer.clone(), space + 1..outer.end - 1);
        }
    }

    fn label(&mut self, outer: Range<usize>, label: Range<usize>) {
        self.tree.open("a", outer.start..label.start);
        self.inline(label);
        self.tree.close("a", outer.end);
    }

    /// Each line is a picture without its brackets.
    pub(super) fn gallery(&mut self, outer: Range<usize>, inner: Range<usize>) {
        self.tree.open("figure", outer.start..inner.start);
        for line in self.split("\n", inner) {
            self.picture(line.clone(), line);
        }
        self.tree.close("figure", outer.end);
    }

    /// A picture is seen as its description and its caption, which is the last part that is no option.
    fn picture(&mut self, outer: Range<usize>, inner: Range<usize>) {
        let is_caption = |part: &Range<usize>| {
            let part = self.source[part.clone()].trim();
            let first =
                part[..part.floor_char_boundary(20)].split(['=', ' ']).next().unwrap_or_default();
            let is_size = part.strip_suffix("px").is_some_and(|size| {
                size.trim().bytes().all(|byte| byte.is_ascii_digit() || byte == b'x')
            });
            let is_setting = is_in(SETTINGS, first)
                && (part[first.len()..].trim_start().starts_with('=') || first == "upright");
            !(part.is_empty() || is_size || is_setting || is_in(PLACINGS, part))
        };
        let parts = &self.split("|", inner)[1..];
        let description = parts.iter().find_map(|part| {
            let alt = self.source[part.clone()].trim_start().strip_prefix("alt=")?;
            Some(part.end - alt.len()..part.end)
        });
        let mut seen: Vec<_> =
            parts.iter().cloned().rfind(is_caption).into_iter().chain(description).collect();
        seen.sort_by_key(|part| part.start);
        if seen.is_empty() {
            return;
        }
        // A small picture may stand inside a sentence.
        let is_inline = self.source[..outer.start].ends_with(' ')
            && !parts.iter().any(|part| self.source[part.clone()].trim().starts_with("thumb"));
        let name = if is_inline { "label" } else { "figure" };
        self.tree.open(name, outer.start..outer.start);
        for part in seen {
            self.tree.space(part.start);
            self.inline(part);
        }
        self.tree.close(name, outer.end);
    }
}
