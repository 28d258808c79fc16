//! Writes a map's names in Ordain source, escaped so that they cannot be read as code.

use foldhash::HashSet;
use ordain::printable;

use crate::model::Model;

/// Lines of lists and of conditions are broken before this many bytes.
pub const LINE_WIDTH: usize = 96;

/// The names that are already in use, for making each new name unique.
#[derive(Default)]
pub struct Unique(HashSet<String>);

impl Unique {
    /// Reserves and returns `wanted`, with `_{number}` appended as often as it takes to make it
    /// unique.
    pub fn claim(&mut self, mut wanted: String, number: usize) -> String {
        while !self.0.insert(wanted.clone()) {
            wanted = format!("{wanted}_{number}");
        }
        wanted
    }
}

/// Returns each territory's key, as a unique Ordain string literal.
pub fn keys(model: &Model) -> Vec<String> {
    let mut unique = Unique::default();
    let key = |(number, name): (usize, &str)| {
        // Control characters are replaced, because Ordain has no escapes for most of them and the
        // source is printed to terminals.
        let shown = unique.claim(printable(name).into(), number);
        let escaped = shown.replace('\\', "\\\\").replace('"', "\\\"");
        format!("\"{}\"", escaped.replace('{', "{{").replace('}', "}}"))
    };
    (1..).zip(model.territories.iter().map(|territory| territory.name.as_str())).map(key).collect()
}

/// Returns an Ordain identifier: `prefix`, then the letters and digits of `name` in snake case.
pub fn identifier(prefix: &str, name: &str) -> String {
    let is_safe =
        |c: char| c.is_ascii_alphanumeric() || (c.is_alphabetic() && ('À'..='ɏ').contains(&c));
    let words = name.split(|c| !is_safe(c)).filter(|word| !word.is_empty());
    words.fold(prefix.into(), |so_far, word| format!("{so_far}_{}", word.to_ascii_lowercase()))
}

/// Formats an Ordain list literal, on one line if it is short, or else wrapped and indented by
/// `indent`.
pub fn list(items: &[String], indent: &str) -> String {
    let short = items.join(", ");
    if short.len() <= LINE_WIDTH / 2 {
        return format!("[{short}]");
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() < LINE_WIDTH) {
            Some(line) => *line += &format!(", {item}"),
            None => lines.push(format!("{indent}  {item}")),
        }
    }
    format!("[\n{}\n{indent}]", lines.join(",\n"))
}
