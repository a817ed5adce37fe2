//! Markdown tables of four figures a row.

/// A row of figures, with a dash for each that was not measured.
pub(super) fn row(label: &str, figures: [Option<f64>; 4], decimals: usize) -> String {
    let cells = figures
        .map(|figure| figure.map_or("–".to_owned(), |value| format!("{value:.decimals$}")));
    line(label, &cells)
}

pub(super) fn ratios(label: &str, above: [Option<f64>; 4], below: [Option<f64>; 4]) -> String {
    row(label, std::array::from_fn(|column| Some(above[column]? / below[column]?)), 2)
}

pub(super) fn heading(columns: [&str; 4]) -> String {
    line("", &columns) + &line(&"-".repeat(34), &["-----------:"; 4])
}

fn line(label: &str, cells: &[impl std::fmt::Display]) -> String {
    let cells: String = cells.iter().map(|cell| format!(" {cell:>12} |")).collect();
    format!("| {label:<34} |{cells}\n")
}
