//! `ordain diff`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ordain::{Action, Diff, Error, printable};

use crate::console::Console;
use crate::json::Json;
use crate::layout::{self, Row, counted, grouped};

/// The most changes that the text output lists for one field, and the most new or removed entities
/// that it lists for one kind.
const MOST_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier save
    earlier: PathBuf,
    /// The later save
    later: PathBuf,
}

pub fn execute(Args { earlier, later }: &Args, console: &mut Console) -> Result<(), Error> {
    let diff = Diff::of_files(earlier, later)?;
    console.result(if console.json {
        Json::object(json(&diff)).to_string()
    } else {
        text(&diff, "The saves are the same.")
    });
    Ok(())
}

pub fn json(diff: &Diff) -> [(&'static str, Json); 2] {
    let counts = diff.counts().map(|(kind, what, count)| {
        Json::object([("kind", kind.into()), ("name", what.into()), ("count", count.into())])
    });
    [("changes", Json::serialized(&diff.changes())), ("counts", Json::list(counts))]
}

pub fn text(diff: &Diff, if_same: &str) -> String {
    let mut shown = BTreeMap::<(&str, Action, &str), usize>::new();
    let changes = diff.changes().iter().filter(|change| {
        *shown
            .entry((&change.kind, change.action, &change.name))
            .and_modify(|count| *count += 1)
            .or_insert(1)
            <= MOST_SHOWN
    });
    let mut lines: Vec<_> = changes.map(ToString::to_string).collect();
    let total: usize = diff.counts().map(|(.., count)| count).sum();
    if total > lines.len() {
        lines.push(format!(
            "\nThese are the first {MOST_SHOWN} of each sort. There are {} in all:",
            counted(total as u64, "change")
        ));
        let rows = diff.counts().map(|(kind, what, count)| {
            Row::Cells(
                format!("  {}", printable(format!("{kind} {what}").trim())),
                vec![grouped(count as u64)],
            )
        });
        lines.extend(layout::aligned(&rows.collect::<Vec<_>>()));
    }
    if lines.is_empty() { if_same.into() } else { lines.join("\n") }
}
