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
    let text = &source.text()[start..];
    serde_json::from_str(text).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let at = if error.is_eof() { text.trim_end().len() } else { text.floor_char_boundary(at) };
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let found = Diagnostic::error("bad-json", format!("cannot read this JSON: {message}"))
            .at(source, start + at..start + at + 1);
        match hint(message, text, at) {
            Some(hint) => found.with_hint(hint),
            None => found,
        }
    })
}

fn hint(message: &str, text: &str, at: usize) -> Option<&'static str> {
    Some(match text[at..].trim_ascii_end().chars().next() {
        _ if text.trim().is_empty() => r#"expected a value, such as 3, "Ada" or {"level": 3}"#,
        None => "something that was opened is not closed, or a word lacks its double quotes",
        Some('“' | '”' | '‘' | '’' | '\u{a0}') => {
            "type straight quotes and plain spaces: these come from a word processor"
        }
        Some('`') => "remove the Markdown fence around the JSON",
        Some('N' | 'I') if ["NaN", "Infinity"].iter().any(|word| text[at..].starts_with(word)) => {
            "a number must be finite"
        }
        Some('/' | '#') => "JSON has no comments",
        _ => match message {
            "trailing comma" => "remove the comma after the last item",
            "trailing characters" => "there must be one value, and nothing after it",
            "expected value" | "expected ident" | "key must be a string" => {
                "names and text go in double quotes; the only bare words are true, false and null"
            }
            _ => return None,
        },
    })
}
