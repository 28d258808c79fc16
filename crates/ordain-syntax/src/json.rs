//! Places and explains the syntax errors of JSON, for every part that reads it.

use crate::{Diagnostic, Source, pasted_hint};

impl Diagnostic {
    /// The error `bad-json`, from what `serde_json` said of the text of `source` from byte `start` on.
    #[doc(hidden)]
    pub fn bad_json(source: &Source, start: usize, error: impl ToString) -> Self {
        let (text, error) = (source.text().get(start..).unwrap_or_default(), error.to_string());
        let (message, place) = error.rsplit_once(" at line ").unwrap_or((&error, ""));
        let (line, column) = place.split_once(" column ").unwrap_or_default();
        let [line, column] =
            [line, column].map(|it| it.parse().unwrap_or(1_usize).saturating_sub(1));
        let at =
            text.split_inclusive('\n').take(line).map(str::len).fold(column, usize::saturating_add);
        let at = if message.starts_with("EOF") {
            text.trim_end().len()
        } else {
            text.floor_char_boundary(at)
        };
        let found = Self::error("bad-json", format!("cannot read this JSON: {message}"))
            .at(source, start + at..start + at + 1);
        match hint(message, text, at) {
            Some(hint) => found.with_hint(hint),
            None => found,
        }
    }
}

fn hint(message: &str, text: &str, at: usize) -> Option<&'static str> {
    Some(match text[at..].trim_ascii_end().chars().next() {
        _ if text.trim().is_empty() => r#"expected a value, such as 3, "Ada" or {"level": 3}"#,
        None => "something that was opened is not closed, or a word lacks its double quotes",
        Some(c) if let Some(hint) = pasted_hint(&c.to_string()) => hint,
        Some('N' | 'I') if ["NaN", "Infinity"].iter().any(|word| text[at..].starts_with(word)) => {
            "a number must be finite"
        }
        Some('}' | ']') if text[..at].trim_end().ends_with(',') => {
            "remove the comma after the last item"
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
