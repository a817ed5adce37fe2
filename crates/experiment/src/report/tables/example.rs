//! Table 4: one document's cuts, by each model.

use dsgseg_corpus::Segmentation;

use crate::report::notes;
use crate::report::results::Results;
use crate::report::table::{Line, Table, decimal, field, strings};

/// `None` if no test document is short enough to show.
pub(super) fn table(results: &Results) -> Option<Table> {
    let (dataset, document) =
        results.datasets.iter().find_map(|dataset| Some((dataset, dataset.test_set.example()?)))?;
    let (corpus, name) = (dataset.heading(), &dataset.test_set.documents[document]);
    let header = ["Model", "Sentences, with a bar at each cut", "Seed", "Pk"];
    let mut table = Table { text_columns: 2, ..Table::new("Table 4. One document's cuts", header) };
    table.data.push(strings(["model", "seed", "dataset", "document", "lengths", "pk"]));
    let add = |table: &mut Table, label: &str, seed: &str, cuts: &Segmentation, pk: Option<f64>| {
        // As the paper prints it: `0 1 2 | 3 4`.
        let segments: Vec<String> = cuts.ranges().map(spaced).collect();
        let shown_pk = pk.map(decimal).unwrap_or_default();
        table.lines.push(Line::ours([label, &segments.join(" | "), seed, &shown_pk]));
        let lengths = spaced(cuts.lengths().iter().copied());
        table.data.push(strings([label, seed, corpus, name, &lengths, &field(pk)]));
    };
    add(&mut table, "reference", "", &dataset.test_set.references[document], None);
    for model in &results.models {
        let label = &model.row.label;
        match model.runs.first() {
            Some(run) => {
                let cuts = &dataset.evaluation(run).predicted[document];
                let pk = run.counts[dataset.place][document].pk();
                add(&mut table, label, &run.seed(), cuts, Some(pk));
            }
            None => table.lines.push(Line::ours([label, &model.seeds(0), "", ""])),
        }
    }
    table.setup = notes::setup(results, &results.all());
    table.notes.push(format!(
        "The document is {name} in {corpus}. It was chosen by its length and number of segments, \
         without looking at any prediction. Each row is the model's first finished seed."
    ));
    table.notes.extend(notes::not_blind(results, &results.all()));
    Some(table)
}

fn spaced(numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}
