use dsgseg_corpus::text::{Sentence, WordRule};
use dsgseg_corpus::{Reader, Segmentation, is_kept};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn words_match_their_plain_definition(text in "[ -~]*|\\PC*") {
        let sentence = Sentence::by_rule(&text, WordRule::Paper);
        let pieces = sentence.text().split(|c: char| c != '_' && !c.is_alphanumeric());
        prop_assert!(sentence.words().eq(pieces.filter(|word| !word.is_empty())));
    }

    #[test]
    fn any_segmentation_survives_wiki_and_ref(lengths in vec(1..5usize, 3..9)) {
        let expected = Segmentation::from_lengths(lengths.clone()).unwrap();
        for mark in ["==========\n", "========,2,Title.\n"] {
            let text: String = lengths.iter().map(|&n| mark.to_owned() + &"a b\n".repeat(n)).collect();
            prop_assert_eq!(&Reader::default().parse(&text, "d").unwrap()[0].reference, &expected);
        }
    }

    #[test]
    fn whatever_is_read_obeys_the_protocol(
        text in "((========,[1-4],A|==========|\\*\\*\\*LIST\\*\\*\\*|a b|\\PC{0,6})[\r\n]){0,20}",
    ) {
        for document in Reader::default().parse(&text, "d").unwrap() {
            prop_assert!(document.sentences.len() >= 3);
            prop_assert!(document.sentences.iter().all(|sentence| is_kept(sentence, WordRule::Unicode)));
            prop_assert_eq!(document.reference.sentences(), document.sentences.len());
        }
    }
}
