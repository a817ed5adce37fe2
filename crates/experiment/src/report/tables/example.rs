//! Table 4: one document's cuts, by each model.

use dsgseg_corpus::Segmentation;

use crate::report::notes;
use crate::report::results::Results;
use crate::report::table::{Line, Table, decimal, field, strings};

pub(super) fn table(results: &Results) -> Table {
    let models: Vec<_> = results.models.iter().collect();
    let mut table = Table {
        title: "Table 4. One document's cuts".to_owned(),
        setup: notes::setup(results, &models),
        header: strings(["Model", "Sentences, with a bar at each cut", "Seed", "Pk"]),
        text_columns: 2,
        data: vec![strings(["model", "seed", "dataset", "document", "lengths", "pk"])],
        ..Table::default()
    };
    let example = (results.datasets.iter().enumerate())
        .find_map(|(at, dataset)| Some((at, dataset, dataset.test_set.example()?)));
    let Some((at, dataset, document)) = example else {
        table.notes = strings(["No test document is short enough to show."]);
        return table;
    };
    let (corpus, name) = (dataset.heading(), &dataset.test_set.documents[document]);
    let add = |table: &mut Table, label: &str, seed: &str, cuts: &Segmentation, pk: Option<f64>| {
        let shown = pk.map(decimal).unwrap_or_default();
        (table.lines).push(Line::ours([label, &with_bars(cuts), seed, &shown]));
        let lengths = spaced(cuts.lengths().iter().copied());
        (table.data).push(strings([label, seed, corpus, name, &lengths, &field(pk)]));
    };
    let reference = &dataset.test_set.references[document];
    add(&mut table, "reference", "", reference, None);
    for model in &models {
        let label = &model.row.label;
        match model.runs.first() {
            Some(run) => {
                let cuts = &dataset.evaluation(run).predicted[document];
                let pk = run.counts[at][document].pk();
                add(&mut table, label, &run.seed(), cuts, Some(pk));
            }
            None => (table.lines).push(Line::ours([label, &model.seeds(), "", ""])),
        }
    }
    table.notes.push(format!(
        "The document is {name} in {corpus}. It was chosen by its length and number of segments, \
         without looking at any prediction. Each row is the model's first finished seed."
    ));
    table.notes.extend(notes::dsg_plus(&models));
    table
}

/// As the paper prints it: `0 1 2 | 3 4`.
fn with_bars(cuts: &Segmentation) -> String {
    Vec::from_iter(cuts.ranges().map(spaced)).join(" | ")
}

fn spaced(numbers: impl Iterator<Item = usize>) -> String {
    Vec::from_iter(numbers.map(|number| number.to_string())).join(" ")
}
