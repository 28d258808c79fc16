//! Reads the files that options name, and the named inputs of formulas from JSON.

use std::path::Path;

use ordain::{Diagnostic, Error, Source, Value};

use crate::console::Console;

/// Reads a text file, and warns if its encoding had to be guessed.
pub fn read_text(path: &Path, console: &mut Console) -> Result<Source, Error> {
    let (source, warning) = ordain::files::read_source_with_warning(path)?;
    console.report_all(warning.as_slice());
    Ok(source)
}

/// Parses `source` as one JSON object, and returns its names and values in order.
pub fn object(source: &Source) -> Result<Vec<(String, Value)>, Error> {
    if let Value::Object(parts) = value(source, 0)? {
        return Ok(parts);
    }
    let start = source.text().len() - source.text().trim_start().len();
    Err(Diagnostic::error("bad-json", "the inputs must be one JSON object")
        .at(source, start..start + 1)
        .with_hint(r#"give each input a name: {"level": 3, "items": [1, 2]}"#)
        .into())
}

/// Parses the text of `source` from byte `start` to its end as one JSON value.
pub fn value(source: &Source, start: usize) -> Result<Value, Diagnostic> {
    serde_json::from_str(&source.text()[start..])
        .map_err(|error| ordain_kit::bad_json(source, start, &error))
}
