//! Reads the named inputs of formulas from JSON.

use ordain::{Diagnostic, Error, Source, Value};

/// One JSON object, as its names and values in order.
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

/// The JSON value that fills a source from byte `start` on.
pub fn value(source: &Source, start: usize) -> Result<Value, Diagnostic> {
    serde_json::from_str(&source.text()[start..])
        .map_err(|error| Diagnostic::bad_json(source, start, error))
}
