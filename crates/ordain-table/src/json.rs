//! Turns the errors of `serde_json` into diagnostics with a location and a hint.

use ordain_syntax::{Diagnostic, Source, pasted_hint};

/// Converts a `serde_json` error into a `bad-json` diagnostic. `start` is the byte offset in
/// `source` at which the parsed text began.
///
/// ```
/// let source = ordain_syntax::Source::new("move.json", "[1,\n 2,]");
/// let error = serde_json::from_str::<Vec<u32>>(source.text()).unwrap_err();
/// let found = ordain_table::bad_json(&source, 0, &error);
/// assert_eq!((found.line(), found.column()), (Some(2), Some(4)));
/// assert_eq!(found.hints(), ["remove the comma after the last item"]);
/// ```
pub fn bad_json(source: &Source, start: usize, error: &serde_json::Error) -> Diagnostic {
    let text = source.text().get(start..).unwrap_or_default();
    let at = offset(text, error);
    let reason = json_reason(error);
    let found = Diagnostic::error("bad-json", format!("cannot read this JSON: {reason}"))
        .at(source, start + at..start + at + 1);
    match hint(&reason, text, at) {
        Some(hint) => found.with_hint(hint),
        None => found,
    }
}

/// Returns an error's message without its line and column, which a diagnostic shows separately.
pub fn json_reason(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let place = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&place).unwrap_or(&message).into()
}

/// Returns the byte offset in `text` that an error points to.
fn offset(text: &str, error: &serde_json::Error) -> usize {
    if error.is_eof() {
        return text.trim_end().len();
    }
    // Lines and columns count from 1, and an error without a location has 0 for both.
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let line_start: usize = lines_before.map(str::len).sum();
    text.floor_char_boundary(line_start + error.column().saturating_sub(1))
}

fn hint(reason: &str, text: &str, at: usize) -> Option<&'static str> {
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
        // `serde_json` has one category for all syntax errors, so only the message tells these
        // apart.
        _ => match reason {
            "trailing comma" => "remove the comma after the last item",
            "trailing characters" => "there must be one value, and nothing after it",
            "expected value" | "expected ident" | "key must be a string" => {
                "names and text go in double quotes; the only bare words are true, false and null"
            }
            _ => return None,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_quotes_a_place_does_not_move_the_error() {
        let error: serde_json::Error =
            serde::de::Error::custom("EOF at line 2 column 1 is no move");
        let found = bad_json(&Source::new("a.json", "[1,\n2]"), 0, &error);
        assert_eq!(found.range(), Some(0..1));
    }
}
