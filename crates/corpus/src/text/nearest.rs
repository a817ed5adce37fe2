//! Suggesting the known name that a mistyped one was meant to be.

/// The question "did you mean `x`?", if one of the known names is much like `name`.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, known).map(|nearest| format!("did you mean `{nearest}`?"))
}

fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|candidate| (likeness(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(likeness, _)| likeness >= 0.5)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// From 0 to 1. A name that is part of another, as `epochs` is of `train.epochs`, is a fair match
/// however many edits lie between them.
fn likeness(name: &str, candidate: &str) -> f64 {
    let by_edits = strsim::normalized_damerau_levenshtein(name, candidate);
    if name.len() >= 3 && candidate.contains(name) { 0.6 + 0.4 * by_edits } else { by_edits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_slips_and_parts_but_not_strangers() {
        let known = ["choi", "cities", "train.epochs", "train.rate"];
        assert_eq!(nearest("chio", known), Some("choi"));
        assert_eq!(nearest("CITY", known), Some("cities"));
        assert_eq!(nearest("train.epoch", known), Some("train.epochs"));
        assert_eq!(nearest("rate", known), Some("train.rate"));
        assert_eq!(nearest("zebra", known), None);
    }
}
