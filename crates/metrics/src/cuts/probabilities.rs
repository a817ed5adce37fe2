//! Another system's probability for each gap, as CSV with a line a gap or JSON with a line a document.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use dsgseg_corpus::Document;
use serde::Deserialize;
use serde_json::Value;

use super::Error;
use super::names::{ByName, Key};
use super::predictions::{Columns, check_gaps};

/// One seed's probabilities for some documents.
pub struct Probabilities {
    origin: PathBuf,
    documents: ByName<Answer>,
}

struct Answer {
    /// Its first line in the file.
    line: u64,
    probabilities: Vec<f32>,
}

#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    dataset: String,
    document: Value,
    probabilities: Vec<f32>,
}

/// One line of the CSV.
struct Gap {
    number: usize,
    probability: f32,
    line: u64,
}

impl Probabilities {
    /// Reads each seed of a file, in the order in which they first appear. Only a CSV with a `seed`
    /// column has more than one.
    pub fn read(path: &Path) -> Result<Vec<Self>, Error> {
        let text = dsgseg_io::read_text(path)?;
        let seeds = match Columns::of(&text, "probability") {
            Some(columns) => parse_csv(&text, &columns),
            None => parse_json(&text).map(|documents| vec![documents]),
        };
        let seeds = seeds.map_err(|cause| Error::invalid(path, format!(": {cause}")))?;
        if seeds.iter().all(|documents| documents.answers.is_empty()) {
            return Err(Error::invalid(path, " lists no document".to_owned()));
        }
        Ok(seeds.into_iter().map(|documents| Self { origin: path.into(), documents }).collect())
    }

    /// The probabilities of `reference`'s gaps, under the first of `datasets` that has it, or else
    /// under none. `fold` counts from 0, and chooses among lines whose seed reads `0 fold 1`.
    pub fn take(
        &mut self,
        datasets: &[&str],
        fold: Option<usize>,
        reference: &Document,
    ) -> Result<Vec<f32>, Error> {
        let (name, gaps) = (&reference.id, reference.reference.sentences().saturating_sub(1));
        if gaps == 0 {
            return Ok(Vec::new());
        }
        let mut candidates = Vec::new();
        for dataset in datasets.iter().chain(&[""]) {
            candidates.extend(fold.map(|fold| format!("{dataset} fold {}", fold + 1)));
            candidates.push((*dataset).to_owned());
        }
        let Some(key) = candidates.iter().find_map(|dataset| self.documents.find(dataset, name))
        else {
            let cause = format!(" has no document {name} of {}", datasets.join(" or "));
            return Err(Error::invalid(&self.origin, cause));
        };
        let Answer { line, probabilities } = &self.documents.answers[&key];
        if probabilities.len() != gaps {
            let cause = format!(
                ": line {line}: document {name} has {gaps} gaps between its sentences, but {} probabilities",
                probabilities.len()
            );
            return Err(Error::invalid(&self.origin, cause));
        }
        let probabilities = probabilities.clone();
        // An answer with no dataset must not serve two documents that only share a name.
        if key.0.is_empty() {
            self.documents.answers.remove(&key);
        }
        Ok(probabilities)
    }
}

fn parse_json(text: &str) -> Result<ByName<Answer>, String> {
    let mut documents = ByName::new();
    for (line, json) in (1..).zip(text.lines()).filter(|(_, json)| !json.trim().is_empty()) {
        let Record { dataset, document, probabilities } =
            serde_json::from_str(json).map_err(|error| json_error(line, json, &error))?;
        if let Some(wrong) = probabilities.iter().find(|&&value| !is_probability(value)) {
            return Err(not_a_probability(line, &wrong.to_string()));
        }
        let name = document.as_str().map_or_else(|| document.to_string(), str::to_owned);
        insert(&mut documents, &dataset, &name, Answer { line, probabilities })?;
    }
    Ok(documents)
}

fn json_error(line: u64, json: &str, error: &serde_json::Error) -> String {
    if !json.trim_start().starts_with('{') {
        return format!(
            "line {line} is neither a JSON object nor a CSV header with `document`, `gap` and `probability`"
        );
    }
    // Python writes these, though JSON has no such numbers.
    if let Some(word) = ["NaN", "Infinity"].into_iter().find(|word| json.contains(word))
        && error.is_syntax()
    {
        return not_a_probability(line, word);
    }
    format!("line {line}: {}", error.to_string().replace(" at line 1 column", " at column"))
}

fn parse_csv(text: &str, columns: &Columns) -> Result<Vec<ByName<Answer>>, String> {
    let mut first_row = None;
    let mut seeds: Vec<(String, BTreeMap<Key, Vec<Gap>>)> = Vec::new();
    for record in columns.records(text) {
        let record = record.map_err(|error| error.to_string())?;
        let (line, number) = columns.line_and_gap(&record)?;
        let field = |column: Option<usize>| column.map_or("", |column| &record[column]);

        let row = field(columns.row);
        let first = first_row.get_or_insert_with(|| row.to_owned());
        if first != row {
            return Err(format!(
                "line {line} is of the row `{row}`, and earlier lines of `{first}`; keep one, as \
                 `cargo xtask predictions --rows` does"
            ));
        }
        let value = &record[columns.value];
        let probability =
            value.replace(',', ".").parse().ok().filter(|&value| is_probability(value));
        let probability = probability.ok_or_else(|| not_a_probability(line, value))?;

        let (mut seed, mut dataset) = (field(columns.seed), field(columns.dataset).to_owned());
        if let Some((own, fold)) = seed.split_once(" fold ") {
            seed = own;
            dataset += &format!(" fold {fold}");
        }
        // pandas writes `0.0` once the column has held an empty seed.
        let seed = seed.trim_end_matches(".0");
        let position = seeds.iter().rposition(|(known, _)| known == seed).unwrap_or(seeds.len());
        if position == seeds.len() {
            seeds.push((seed.to_owned(), BTreeMap::new()));
        }
        let key = (dataset, record[columns.document].to_owned());
        seeds[position].1.entry(key).or_default().push(Gap { number, probability, line });
    }
    seeds.into_iter().map(|(_, documents)| join_gaps(documents)).collect()
}

fn join_gaps(lines: BTreeMap<Key, Vec<Gap>>) -> Result<ByName<Answer>, String> {
    let mut documents = ByName::new();
    for ((dataset, name), mut gaps) in lines {
        let line = gaps[0].line;
        gaps.sort_by_key(|gap| gap.number);
        // A dev set that is also a test set is printed twice.
        gaps.dedup_by_key(|gap| (gap.number, gap.probability));
        check_gaps(&name, gaps.iter().map(|gap| (gap.line, gap.number)))?;
        let probabilities = gaps.iter().map(|gap| gap.probability).collect();
        insert(&mut documents, &dataset, &name, Answer { line, probabilities })?;
    }
    Ok(documents)
}

fn insert(
    documents: &mut ByName<Answer>,
    dataset: &str,
    name: &str,
    answer: Answer,
) -> Result<(), String> {
    let line = answer.line;
    match documents.insert(dataset, name, answer) {
        Some(earlier) => {
            Err(format!("line {line}: document {name} is on line {} too", earlier.line))
        }
        None => Ok(()),
    }
}

fn is_probability(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

fn not_a_probability(line: u64, value: &str) -> String {
    format!("line {line}: a probability must be a number from 0 to 1, not {value:?}")
}
