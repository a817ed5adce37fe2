//! CSV, for programs and spreadsheets.

use super::escape_with;

pub(crate) fn csv(records: &[Vec<String>]) -> Result<Vec<u8>, csv::Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        writer.write_record(record.iter().map(|field| escape(field)))?;
    }
    (writer.into_inner()).map_err(|error| error.into_error().into())
}

/// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
fn escape(field: &str) -> String {
    let field = escape_with(field, |_| None);
    if field.trim_start().starts_with(['=', '+', '-', '@']) && field.parse::<f64>().is_err() {
        return format!("'{field}");
    }
    field
}
