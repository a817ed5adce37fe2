//! The titles of segments that have no heading.

use dsgseg::{Options, Segmenter};

#[test]
fn a_title_is_one_phrase_without_fillers_or_names() {
    let title = |text: &str| {
        let result = Segmenter::lexical().segment(text, &Options::new().segments(1)).unwrap();
        result.segments()[0].title().to_owned()
    };
    for (text, expected) in [
        (
            "Yeah, yeah, umm, the sourdough starter, yeah. Yeah, it is like a pet. Yeah.",
            "sourdough starter",
        ),
        (
            "So the history of the violin is long. A violin has strings. Strings break.",
            "history of the violin",
        ),
        ("Ann Wood: Hello. Bo: The wood is dry. Ann Wood: It is. Bo: Thanks, Ann.", "wood"),
        ("Hi, I'm Kim Lee. Kim Lee, yes. We do beekeeping.", "beekeeping"),
        ("So, hmm, the HMM is, umm, an HMM. Hmmm.", "HMM"),
        ("HMM, HMM. UMM, THE WAX.", "WAX"),
        ("[Music] 12:30 Yeah. Okay. So is it?", "So is it"),
    ] {
        assert_eq!(title(text), expected);
    }
}
