//! CSV that is safe to open in a spreadsheet.

/// The records as CSV. Control characters become spaces, and text that a spreadsheet would run as a
/// formula gets an apostrophe in front.
pub fn to_csv<R: IntoIterator<Item = impl AsRef<str>>>(
    records: impl IntoIterator<Item = R>,
) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for record in records {
        let fields = record.into_iter().map(|field| csv_field(field.as_ref()));
        writer.write_record(fields).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

/// A field's text as a reader of [`to_csv`]'s output finds it.
pub fn csv_field(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && text.parse::<f64>().is_err() { format!("'{text}") } else { text }
}
