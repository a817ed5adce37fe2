//! Writing the tables, the page and the figures into an output folder, without overwriting a file
//! that dsgseg did not write.

use std::path::Path;

use crate::records::{Manifest, Output};
use crate::report::choice::results_of;
use crate::report::render::{Format, LATEX_FIRST_LINE};
use crate::report::tables::{self, TableName, Tables};
use crate::report::{Error, page};

const TABLE_FILES: [(&str, Format); 3] =
    [("md", Format::Markdown), ("csv", Format::Csv), ("tex", Format::Latex)];

/// Writes an output folder's tables, these `extras` and `report.html`. Returns Table 2 and the
/// extras, laid out for a terminal.
pub fn write(folder: &Path, extras: &[TableName]) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let timing = tables::read_timing(folder, &output)?;
    let mut results = results_of(&output);
    results.timing = timing.as_ref();
    refuse_foreign_files(folder)?;
    dsgseg_io::remove_abandoned_writes(folder);
    dsgseg_io::remove_abandoned_writes(&folder.join("figures"));

    let tables = Tables::of(&results);
    let mut shown = Vec::new();
    for name in TableName::all() {
        let (table, stem, label) = (tables.get(name), name.stem(), name.label(&results));
        let is_asked = extras.contains(&name);
        // An extra table that exists is rewritten too, so that it does not go stale as runs finish.
        if is_asked
            || TableName::NUMBERED.contains(&name)
            || folder.join(stem.clone() + ".md").exists()
        {
            for (extension, format) in TABLE_FILES {
                let text = table.map(|table| format.render(table, &label));
                write_or_remove(&folder.join(format!("{stem}.{extension}")), text.as_ref())?;
            }
        }
        if is_asked || name == TableName::Scores {
            match table {
                Some(table) => shown.push(Format::Terminal.render(table, &label)),
                None => tracing::warn!("{}", name.has_no_figures(&results)),
            }
        }
    }
    let history = dsgseg_io::to_csv(tables::runs::history(&results));
    dsgseg_io::write(&folder.join("history.csv"), &history)?;
    let (page, figures) = page::render(&results, &tables);
    dsgseg_io::write(&folder.join("report.html"), page.as_bytes())?;
    for name in page::figure_names() {
        write_or_remove(&folder.join(format!("figures/{name}.svg")), figures.get(name))?;
    }
    Ok(shown.join("\n"))
}

/// A table or figure that no longer applies must not stay behind.
fn write_or_remove(path: &Path, text: Option<&String>) -> dsgseg_io::Result<()> {
    if let Some(text) = text {
        return dsgseg_io::write(path, text.as_bytes());
    }
    let _ = std::fs::remove_file(path);
    Ok(())
}

/// Refuses a folder where [`write`] would replace or remove a file that it did not write.
///
/// The manifest is written before any table, so in a folder without one no file is ours. A manifest
/// is not enough, though: the folder may be a paper's, with a `table3.tex` of the author's own.
pub fn refuse_foreign_files(folder: &Path) -> Result<(), Error> {
    const OUR_BEGINNINGS: [&str; 6] =
        ["### ", "model,", "dataset,", LATEX_FIRST_LINE, "<!DOCTYPE html>", "<svg xmlns="];
    let mut names = vec!["history.csv".to_owned(), "report.html".to_owned()];
    names.extend(page::figure_names().map(|name| format!("figures/{name}.svg")));
    for name in TableName::all() {
        names.extend(TABLE_FILES.map(|(extension, _)| format!("{}.{extension}", name.stem())));
    }
    let has_manifest = Manifest::read(folder)?.is_some();
    for path in names.iter().map(|name| folder.join(name)).filter(|path| path.is_file()) {
        let text = dsgseg_io::read(&path)?;
        if !has_manifest || !OUR_BEGINNINGS.iter().any(|ours| text.starts_with(ours.as_bytes())) {
            return Err(Error::Foreign(path));
        }
    }
    Ok(())
}
