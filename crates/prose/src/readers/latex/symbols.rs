//! LaTeX's commands for accents, letters and signs.

use unicode_normalization::UnicodeNormalization;

/// Each accent's command, with its combining mark.
const ACCENTS: &str = "'\u{301} `\u{300} ^\u{302} \"\u{308} ~\u{303} =\u{304} .\u{307} c\u{327} v\u{30c} \
    H\u{30b} u\u{306} r\u{30a} k\u{328} d\u{323} b\u{331}";
const LETTERS: &str = "o=ø O=Ø l=ł L=Ł ae=æ AE=Æ oe=œ OE=Œ aa=å AA=Å ss=ß i=ı j=ȷ dh=ð DH=Ð th=þ TH=Þ \
    dj=đ DJ=Đ ng=ŋ textquotesingle=' textbackslash=\\ textasciitilde=~ textasciicircum=^ \
    textunderscore=_ textmu=µ slash=/";
const SYMBOLS: &str = "dots=… ldots=… textellipsis=… LaTeX=LaTeX LaTeXe=LaTeX2e TeX=TeX BibTeX=BibTeX S=§ \
    P=¶ dag=† ddag=‡ copyright=© textcopyright=© textregistered=® texttrademark=™ pounds=£ \
    textsterling=£ euro=€ texteuro=€ textdollar=$ textdegree=° degree=° textcelsius=℃ textless=< \
    textgreater=> textbar=| textendash=– textemdash=— textbullet=• texttimes=× textpm=± \
    textquoteleft=‘ textquoteright=’ textquotedblleft=“ textquotedblright=” textquotedbl=\" \
    guillemotleft=« guillemotright=» og=« fg=» glqq=„ grqq=“ textperthousand=‰ checkmark=✓";
const SPACES: &str = ", ; : quad qquad enspace thinspace space linebreak hfill and";

/// The accented letter that the command makes of the start of `rest`, and the bytes that it takes.
pub(super) fn accent(name: &str, rest: &str) -> Option<(String, usize)> {
    let marks = ACCENTS.split_ascii_whitespace().filter(|_| name.len() == 1);
    let mark = marks.into_iter().find_map(|entry| entry.strip_prefix(name))?;
    if rest.starts_with("{}") {
        return Some((name.into(), 2));
    }
    let start = rest.strip_prefix(' ').unwrap_or(rest);
    let inside = start.strip_prefix('{').unwrap_or(start);
    // `\i` is an i without its dot.
    let bare =
        inside.strip_prefix('\\').filter(|letter| letter.starts_with(['i', 'j'])).unwrap_or(inside);
    let base = bare.chars().next().filter(|c| c.is_alphabetic())?;
    let mut after = &bare[base.len_utf8()..];
    if bare.len() < inside.len() {
        after = after.strip_prefix(' ').unwrap_or(after);
    }
    if inside.len() < start.len() {
        after = after.strip_prefix('}').unwrap_or(after);
    }
    Some((format!("{base}{mark}").nfc().collect(), rest.len() - after.len()))
}

/// What stands inside a word.
pub(super) fn letter(name: &str) -> Option<&'static str> {
    look_up(LETTERS, name)
}

pub(super) fn symbol(name: &str) -> Option<&'static str> {
    let is_space = name.trim().is_empty() || crate::readers::is_in(SPACES, name);
    is_space.then_some(" ").or_else(|| look_up(SYMBOLS, name))
}

fn look_up(table: &'static str, name: &str) -> Option<&'static str> {
    table.split_ascii_whitespace().find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))
}
