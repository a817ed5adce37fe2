//! What was measured for each model, the limits that it must keep, and the Markdown table of both.

use dsgseg_models::Backend;

/// The first six are relative errors. The rates are documents a second.
#[derive(Default)]
pub(super) struct Row {
    pub(super) logits: f64,
    pub(super) gradients: f64,
    pub(super) bfloat16: f64,
    pub(super) resumed: f64,
    pub(super) masks: f64,
    pub(super) loaded: f64,
    pub(super) train_rate: f64,
    pub(super) score_rate: f64,
}

/// An error's column, its value and its limit.
type Check = (&'static str, f64, f64);

impl Row {
    /// The float32 limits leave room for another order of additions, but not for rounded factors.
    fn checks(&self) -> [Check; 6] {
        [
            ("logits", self.logits, 1e-4),
            ("gradients", self.gradients, 1e-4),
            ("bf16", self.bfloat16, 1e-1),
            ("resumed", self.resumed, 1e-3),
            ("masks", self.masks, 1e-4),
            ("loaded", self.loaded, 1e-4),
        ]
    }

    /// Names each error that is past its limit, if any is.
    pub(super) fn fault(&self) -> Option<String> {
        let past = self.checks().into_iter().filter(|(_, error, limit)| error > limit);
        past.map(|(name, error, limit)| format!("{name} off by {error:.0e} (limit {limit:.0e})"))
            .reduce(|all, next| format!("{all}, {next}"))
    }
}

pub(super) fn heading(backend: Backend) -> String {
    let checks = Row::default().checks();
    let names = checks.iter().map(|check| check.0).chain(["train /s", "score /s", "result"]);
    format!("{backend}: relative errors against ndarray, and documents a second\n\n")
        + &cells("model", names.map(String::from))
        + &cells(&"-".repeat(16), std::iter::repeat_n("--------:".to_owned(), COLUMNS))
        + &cells("(limit)", checks.iter().map(|check| format!("{:.0e}", check.2)))
}

/// `row` is absent for a model that stopped before it was measured.
pub(super) fn line(model: &str, row: Option<Row>, has_passed: bool) -> String {
    let mut texts = Vec::new();
    if let Some(row) = row {
        texts.extend(row.checks().map(|(_, error, _)| format!("{error:.0e}")));
        texts.extend([row.train_rate, row.score_rate].map(|rate| format!("{rate:.1}")));
    }
    texts.resize(COLUMNS - 1, "–".into());
    texts.push(if has_passed { "ok" } else { "FAILED" }.into());
    cells(model, texts.into_iter())
}

/// The columns after the model's name.
const COLUMNS: usize = 9;

fn cells(label: &str, texts: impl Iterator<Item = String>) -> String {
    let texts = texts.chain(std::iter::repeat(String::new())).take(COLUMNS);
    format!("| {label:<16} |{}\n", String::from_iter(texts.map(|text| format!(" {text:>9} |"))))
}
