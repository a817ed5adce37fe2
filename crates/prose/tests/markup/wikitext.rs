use dsgseg_prose::Markup::Wikitext;

use crate::{check, content};

#[test]
fn tags_lose_no_text() {
    check(
        Wikitext,
        &[
            (
                "A <math>{{r}^2}</math> b <nowiki>[[c]]</nowiki> 10<sup>9</sup> <s>40</s>",
                "A {{r}^2} b [[c]] 10^9 ~~40~~",
            ),
            (
                "Vec<T>, a < b, <ref>open and <!-- no -->''c''__NOTOC__",
                "Vec<T>, a < b, <ref>open and c",
            ),
            (
                "Bees<ref name=a>{{cite web|url=u|title=Hives}}</ref> hum.<ref name=a/>",
                "Bees hum.\n\nHives",
            ),
        ],
    );
}

#[test]
fn a_template_is_seen_as_its_values() {
    check(
        Wikitext,
        &[
            (
                "It is {{convert|5|to|6|km|mi}}, 3{{frac|1|2}} {{foo|a|b=c}}{{fact|date=May}} {{USA}}.",
                "It is 5 to 6 km, 3 1/2 a c USA.",
            ),
            (
                "{{Infobox bee\n| wings = 4\n| image = a.jpg\n| food = [[a|Nectar]]\n}}\n{{Bees}}\nText.",
                "wings: 4\nfood: Nectar\n\nText.",
            ),
        ],
    );
}

#[test]
fn lists_tables_and_pictures_keep_their_shape() {
    check(
        Wikitext,
        &[
            ("# a\n#* b\n# c\nText.\n code", "1. a\n  - b\n2. c\n\nText.\n\n code"),
            (
                "{|\n|+ Rates\n! a !! b\n|-\n| rowspan=2 | [[c|d]] || 20\n|-\n|\n10\n|}\nText.",
                "Rates\n\n| a | b |\n| d | 20 |\n|  | 10 |\n\nText.",
            ),
            (
                "[[File:a.jpg|thumb|20px|A [[hive]].|alt=b]]\n[[wikt:c]] [http://d e][[de:f]]",
                "A hive. b\n\nwikt:c e",
            ),
        ],
    );
}

#[test]
fn marks_that_are_unclosed_or_too_deep_are_text() {
    let deep = "{{a|".repeat(5000) + "core" + &"}}".repeat(5000);
    assert!(content(Wikitext, &deep).contains("core"));
    for mark in ["{{", "{{{", "{{a|", "[[a|", "<ref>", "{{a|[[b| ]]", "\n{|\n|", "<!--"] {
        let page = format!("{}\n\nIt [[rain|rains]].{{{{cite}}}}<ref name=a />", mark.repeat(600));
        assert!(content(Wikitext, &page).contains("It rains."), "{mark}");
    }
}
