use super::*;

fn found(text: &str) -> Vec<&str> {
    furniture(text).into_iter().map(|line| &text[line]).collect()
}

/// Pages with these first and last lines, in which `#` is the page's number from 1.
fn pages(count: usize, head: &str, foot: &str, feed: &str) -> String {
    let page = |number: usize| {
        let name = ["Skye", "Mull", "Iona", "Jura", "Islay", "Barra", "Eigg", "Rum"][number - 1];
        let middle = format!("It rains on {name} today. ").repeat(15);
        let text = format!(
            "sails to {name}.\n{middle}\nOn {name}.\nThe ferry from {name} leaves at six and"
        );
        format!("{head}\n{text}\n\n{foot}\n{feed}").replace('#', &number.to_string())
    };
    (1..=count).map(page).collect()
}

#[test]
fn numbers_and_headers_are_found_with_or_without_form_feeds() {
    for feed in ["", "\x0c"] {
        for number in ["#", "4#", "- # -", "# / 9", "Page # of 9", "[Page #]"] {
            let [first, second] = ["1", "2"].map(|it| number.replace('#', it));
            let text = pages(2, "Notes 1991", number, feed);
            assert_eq!(found(&text), ["Notes 1991", &first, "Notes 1991", &second]);
        }
    }
    for head in ["Ferry notes #", "Notes, page 1#", "12#   Notes", "Notes | 3#"] {
        assert_eq!(found(&pages(3, head, "", "\x0c")).len(), 3, "{head}");
    }
}

#[test]
fn figures_that_change_are_no_furniture() {
    for feed in ["", "\x0c"] {
        for line in
            ["Invoice 100#", "Question #", "199#", "Pay by 2024-0#-15", "Total: #0 euros", "#0/80"]
        {
            assert_eq!(found(&pages(4, line, line, feed)), [""; 0], "{line}");
        }
    }
    let totals = ["120", "120", "120", "75"].map(|it| format!("Amount due: {it}\x0c")).join("\n");
    assert_eq!(found(&totals), [""; 0]);
}

#[test]
fn a_lone_number_is_no_furniture() {
    for line in ["1998", "12", "-5-", "page 12", "120/80"] {
        for feed in ["", "\x0c"] {
            let text =
                format!("The garden club was founded in the spring of\n{line}\n{feed}and it grew.");
            assert_eq!(found(&text), [""; 0], "{line}");
        }
    }
    let table = String::from_iter(
        (1..9).map(|it| format!("The hives that stood in row number\n{it}\nwere full.\n")),
    );
    assert_eq!(found(&table), [""; 0]);
}

#[test]
fn a_title_over_some_of_the_pages_stays_once() {
    let text =
        pages(8, "Part #", "", "\x0c").replace("Part 2", "Ferries").replace("Part 3", "Ferries");
    assert_eq!(found(&text), [""; 0]);
    assert_eq!(found(&text.replace("Part 4", "Ferries")), ["Ferries"; 2]);
}

#[test]
fn chapter_numbers_and_underlines_are_no_furniture() {
    let chapter = "It rains all day. ".repeat(30);
    assert!(found(&format!("1\n\n{chapter}\n\n2\n\n{chapter}\n- 3\n")).is_empty());
    assert!(found("Why the ferry leaves at six each day\n-----\nferries are slow.").is_empty());
}

#[test]
fn the_only_page_loses_its_own_number_at_its_foot_and_no_other() {
    let found = |text: &str| super::furniture(text).len();
    assert_eq!(found("The heap is warm.\n\n1\n\x0c"), 1);
    for kept in ["The heap is warm.\n\n1\n", "The heap is warm.\n\n7\n\x0c", "1\n\nThe heap.\n\x0c"]
    {
        assert_eq!(found(kept), 0, "{kept:?}");
    }
}
